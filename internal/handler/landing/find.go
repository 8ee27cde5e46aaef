package landing

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// maxBases bounds the search for the commit that a loop was built on.
const maxBases = 200

// finder walks back through new commits and judges each loop that they bring.
type finder struct {
	*load.Project
	// mergedHere says that the commits are the local default branch's, so each loop may have a report of its merge.
	mergedHere bool
	// settled are trees whose loops have landed already, here or on a remote.
	settled []record.ObjectID
	views   []*load.View
}

// list returns the loops that moving the default branch from one commit to another brings, newest first, each as it
// stood on its own branch. It leaves out those that a remote's default branch has, and commits that belong to no loop.
// If the search fails part way, it returns the loops judged so far with the error.
func (f *finder) list(ctx context.Context, from, to record.ObjectID) ([]*load.View, error) {
	base, err := f.Repo.Commit(from)
	if err != nil {
		return nil, err
	}
	head, err := f.Repo.Commit(to)
	if err != nil {
		return nil, err
	}
	ids, err := f.brought(base, head)
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, nil
	}
	if f.settled, err = f.Repo.RemoteTrees(ctx, f.Default.Name); err != nil {
		return nil, err
	}
	f.settled = append(f.settled, base.Tree)
	err = f.judge(ctx, base, head)
	return f.views, err
}

// judge takes the loops from the newest to the oldest.
func (f *finder) judge(ctx context.Context, base, head gitstate.Commit) error {
	for {
		pending, err := f.bringsNew(base, head)
		if err != nil {
			return err
		}
		if !pending {
			return nil
		}
		merge, first, err := f.lastMerge(head)
		if err != nil {
			return err
		}
		if merge.ID == "" {
			if head, err = f.judgeNewest(ctx, base, head); err != nil {
				return err
			}
			continue
		}
		for _, id := range merge.Parents[1:] {
			merged, err := f.Repo.Commit(id)
			if err != nil {
				return err
			}
			if err := f.judge(ctx, first, merged); err != nil {
				return err
			}
		}
		head = first
	}
}

// lastMerge finds the merge that brought head's newest loop, with its first parent. It follows first parents only:
//
//	first---merge---x---head
//	       /
//	b1---b2
//
// It finds none, and merge.ID is empty, if x or head changes a loop's records: the newest loop is then in that line.
func (f *finder) lastMerge(head gitstate.Commit) (merge, first gitstate.Commit, err error) {
	var none gitstate.Commit
	inLoop := func(c record.FileChange) bool { return strings.Contains(c.Path, "/"+record.LoopsDir+"/") }
	for c := head; len(c.Parents) > 0; c = first {
		if first, err = f.Repo.Commit(c.Parents[0]); err != nil {
			return none, none, err
		}
		if len(c.Parents) > 1 {
			brings, err := f.bringsNew(first, c)
			if err != nil {
				return none, none, err
			}
			if brings {
				return c, first, nil
			}
			continue
		}
		diff, err := f.Repo.DiffIn(first.Tree, c.Tree, f.Root())
		if err != nil {
			return none, none, err
		}
		if slices.ContainsFunc(diff, inLoop) {
			break
		}
	}
	return none, none, nil
}

// judgeNewest judges the loop whose head this is, and returns the commit that it was built on. If other work lies on
// top of the loop, it judges nothing and returns the loop's own head.
func (f *finder) judgeNewest(ctx context.Context, base, head gitstate.Commit) (gitstate.Commit, error) {
	v, err := f.checkOnOwnBase(ctx, base, head)
	if err != nil {
		return base, err
	}
	if v == nil {
		return base, fault.Heldf(
			"%s brings several loops at once, so none of them can be checked; land them one at a time",
			head.ID.Short())
	}
	if f.mergedHere && v.Status() != verdict.Pass {
		merged, err := f.asMerged(ctx, v.Loop, base)
		if err != nil {
			return base, err
		}
		if merged.ID != "" {
			return merged, nil
		}
	}
	f.views = append(f.views, v)
	return v.Loop.Onto.Tip, nil
}

// checkOnOwnBase checks head against the commit that its loop was built on, which a fast-forward does not record:
//
//	base---x---a1---a2   head
//
// That is x if the change from x is what the loop's attempt recorded. If no commit gives that change, it is the first
// one tried that lacks only this loop. The view is nil if there is no such commit.
func (f *finder) checkOnOwnBase(ctx context.Context, base, head gitstate.Commit) (*load.View, error) {
	// Most loops were built on base, and then no other commit is listed.
	best, err := f.check(ctx, base.ID, head)
	if err != nil {
		return nil, err
	}
	if isAsAttempted(best) {
		return best, nil
	}
	span, err := f.Repo.Between(ctx, base.ID, head.ID)
	if err != nil {
		return nil, err
	}
	for _, id := range span.Commits[:min(len(span.Commits), maxBases)] {
		v, err := f.check(ctx, id, head)
		if err != nil {
			return nil, err
		}
		if isAsAttempted(v) {
			return v, nil
		}
		best = cmp.Or(best, v)
	}
	return best, nil
}

// asMerged returns the earlier commit at which a loop came onto the local default branch, or a zero commit:
//
//	base---a1---merged---x---head
//
// x and head are direct commits, which must bring no loop and leave this one's records alone. The ledger's report only
// says where to look: the loop is then judged at that commit.
func (f *finder) asMerged(ctx context.Context, l *load.Loop, base gitstate.Commit) (none gitstate.Commit, _ error) {
	head := l.Branch.Tip
	ledger, err := f.Ledger()
	if err != nil {
		return none, err
	}
	report, err := ledger.Standing(l.ID)
	if err != nil {
		return none, err
	}
	if report == nil || report.Merge == nil || report.Merge.Commit == head.ID {
		return none, nil
	}
	span, err := f.Repo.Between(ctx, base.ID, head.ID)
	if err != nil {
		return none, err
	}
	if !slices.Contains(span.Commits, report.Merge.Commit) {
		return none, nil
	}
	merged, err := f.Repo.Commit(report.Merge.Commit)
	if err != nil {
		return none, err
	}
	more, err := f.bringsNew(merged, head)
	if err != nil {
		return none, err
	}
	if more {
		return none, nil
	}
	edits, err := f.Repo.DiffIn(merged.Tree, head.Tree, l.Dir())
	if err != nil {
		return none, err
	}
	if len(edits) > 0 {
		return none, nil
	}
	return merged, nil
}

// check gives the merge verdict on head, or nil unless it adds just one loop to base.
func (f *finder) check(ctx context.Context, base record.ObjectID, head gitstate.Commit) (*load.View, error) {
	onto, err := f.Repo.Commit(base)
	if err != nil {
		return nil, err
	}
	ids, err := f.brought(onto, head)
	if err != nil {
		return nil, err
	}
	if len(ids) != 1 {
		return nil, nil
	}
	l, err := f.LoopOn(ctx, gitstate.Branch{Tip: head}, gitstate.Branch{Name: f.Default.Name, Tip: onto})
	if err != nil {
		return nil, err
	}
	l.Squashed = slices.Equal(head.Parents, []record.ObjectID{onto.ID})
	return l.Check(ctx)
}

// isAsAttempted reports whether a view's change is the one that its attempt recorded, if it has an attempt.
func isAsAttempted(v *load.View) bool {
	return v != nil &&
		(v.Snapshot.Bundle.Attempt == nil || v.Snapshot.IsChange(v.Snapshot.Bundle.Attempt.Change))
}

// brought lists the loops that head has and base lacks.
func (f *finder) brought(base, head gitstate.Commit) ([]record.LoopID, error) {
	added, err := f.Repo.Added(base.Tree, head.Tree, f.Root())
	if err != nil {
		return nil, err
	}
	return f.LoopsAdded(added), nil
}

// bringsNew reports whether head has a loop that neither base nor a settled tree has.
func (f *finder) bringsNew(base, head gitstate.Commit) (bool, error) {
	ids, err := f.brought(base, head)
	if err != nil {
		return false, err
	}
	for _, id := range ids {
		settled, err := f.isSettled(id)
		if err != nil {
			return false, err
		}
		if !settled {
			return true, nil
		}
	}
	return false, nil
}

// isSettled reports whether a loop has landed already, here or on a remote.
func (f *finder) isSettled(id record.LoopID) (bool, error) {
	for _, tree := range f.settled {
		has, err := f.Has(tree, id)
		if err != nil {
			return false, err
		}
		if has {
			return true, nil
		}
	}
	return false, nil
}
