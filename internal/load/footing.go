package load

import (
	"context"
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// footing returns the commit that a stacked loop's change is measured from: the
// one that it was started on, with what it has since merged of the target and of the lower loops, landed or not.
//
//	main---M1-------M2
//	    \    \        \
//	     A1---A2       \          loop a
//	      \     \       \
//	       B1----B2------B3       loop b, started on A1
//
// At B1 that is A1, and at B2 it is A2. At B3 no commit has it, so it is a scratch merge of A2 and M2.
func footing(ctx context.Context, l *Loop, start gitstate.Commit, lower []record.LoopID) (gitstate.Commit, error) {
	merged, err := mergedFromBelow(l, start, lower)
	if err != nil {
		return start, err
	}
	if len(merged) == 0 {
		return start, nil
	}
	tips, err := l.Repo.Independent(ctx, append([]record.ObjectID{start.ID}, merged...))
	if err != nil {
		return start, err
	}
	commits, err := l.Repo.Commits(tips)
	if err != nil {
		return start, err
	}
	joined := commits[0]
	for _, next := range commits[1:] {
		both, err := join(ctx, l.Repo, joined, next)
		if _, conflicts := errors.AsType[*gitstate.ConflictError](err); conflicts {
			continue // The conflict is in no one file, so all of the merge counts as the loop's own work.
		}
		if err != nil {
			return start, err
		}
		joined = both
	}
	return joined, nil
}

// mergedFromBelow lists the commits of the target and of lower loops that the branch has merged since start.
func mergedFromBelow(l *Loop, start gitstate.Commit, lower []record.LoopID) (merged []record.ObjectID, err error) {
	for c := l.Branch.Tip; c.ID != start.ID; {
		parents, err := l.Repo.Commits(c.Parents)
		if err != nil {
			return nil, err
		}
		for _, parent := range parents[1:] {
			below, err := isBelow(l, parent, lower)
			if err != nil {
				return nil, err
			}
			if below {
				merged = append(merged, parent.ID)
			}
		}
		c = parents[0]
	}
	return merged, nil
}

// isBelow reports whether a commit is the target's, or has a lower loop and not the branch's own.
func isBelow(l *Loop, c gitstate.Commit, lower []record.LoopID) (bool, error) {
	if !slices.Contains(l.Commits, c.ID) {
		return true, nil
	}
	for _, id := range slices.Concat([]record.LoopID{l.ID}, lower) {
		has, err := l.Project.Has(c.Tree, id)
		if err != nil {
			return false, err
		}
		if has {
			return id != l.ID, nil
		}
	}
	return false, nil
}

// join merges two commits in a scratch commit. A file in conflict stays as a has it, so that
// the loop's resolution of it counts as its own work, and the rest of b does not.
func join(ctx context.Context, repo *gitstate.Repo, a, b gitstate.Commit) (gitstate.Commit, error) {
	fork, err := repo.CommonAncestor(ctx, a.ID, b.ID)
	if err != nil {
		return a, err
	}
	from, err := repo.Commit(fork)
	if err != nil {
		return a, err
	}
	tree, err := repo.Overlay(ctx, a, gitstate.Layer{From: from.Tree, To: b.Tree})
	if conflict, ok := errors.AsType[*gitstate.ConflictError](err); ok {
		tree, err = overlayExcept(ctx, repo, a, gitstate.Layer{From: from.Tree, To: b.Tree}, conflict.Files)
	}
	if err != nil {
		return a, err
	}
	return repo.WriteScratchCommit(ctx, tree, a.ID, b.ID)
}

// overlayExcept lays a layer over a commit, without what it does to some files.
func overlayExcept(
	ctx context.Context, repo *gitstate.Repo, onto gitstate.Commit, layer gitstate.Layer, files []string,
) (record.ObjectID, error) {
	change, err := repo.Diff(layer.From, layer.To)
	if err != nil {
		return "", err
	}
	var rest gitstate.Edit
	rest.Apply(slices.DeleteFunc(change, func(f record.FileChange) bool { return slices.Contains(files, f.Path) }))
	if layer.To, err = repo.WriteTree(ctx, layer.From, &rest); err != nil {
		return "", err
	}
	return repo.Overlay(ctx, onto, layer)
}
