package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/replay"
)

// A trial works in the scratch clone.
type trial struct{ *gitstate.Repo }

// A branch is one that a merge commit brought in.
//
//	fork---base---merge
//	    \        /
//	     `---tip´
type branch struct {
	merge           record.ObjectID
	fork, base, tip gitstate.Commit
	accepted        record.Change
}

// A result is the tree that git made of a branch on its base.
type result struct {
	branch
	tree record.ObjectID
}

// A tally counts the results of one kind that keep their accept.
type tally struct {
	name      string
	kept, all int
}

func (c tally) String() string {
	return fmt.Sprintf("%s: %d of %d keep the accept", c.name, c.kept, c.all)
}

// replayAll merges and rebases each branch, and returns the clean rebases, with nothing else left in the clone.
func (t *trial) replayAll(ctx context.Context, limit int) (rebased []result, err error) {
	branches, err := t.branches(ctx, limit)
	if err != nil {
		return nil, err
	}
	merges, rebases := tally{name: "clean merges"}, tally{name: "clean rebases"}
	for _, b := range branches {
		tree, err := t.merge(ctx, b)
		if err != nil {
			return nil, err
		}
		if err := t.ask(ctx, result{b, tree}, &merges); err != nil {
			return nil, err
		}
		if tree, err = t.rebase(ctx, b); err != nil {
			return nil, err
		}
		if err := t.ask(ctx, result{b, tree}, &rebases); err != nil {
			return nil, err
		}
		if tree != "" {
			rebased = append(rebased, result{b, tree})
		}
	}
	fmt.Printf("%d branches share a file with their target\n%s\n%s\n", len(branches), merges, rebases)
	return rebased, t.keepOnly(ctx, rebased)
}

// branches lists the merged branches that changed a file that their target changed too.
func (t *trial) branches(ctx context.Context, limit int) ([]branch, error) {
	merges, err := t.Git.Lines(ctx, "rev-list", "--min-parents=2", "--max-parents=2", "--first-parent", "HEAD")
	if err != nil {
		return nil, err
	}
	var branches []branch
	for _, id := range merges {
		b, err := t.branchOf(ctx, record.ObjectID(id))
		if err != nil {
			return nil, fmt.Errorf("read the merge %s: %w", id, err)
		}
		if b != nil {
			branches = append(branches, *b)
		}
		if len(branches) == limit {
			break
		}
	}
	return branches, nil
}

// branchOf returns nil if the branch shares no file with its target, or has no single fork.
func (t *trial) branchOf(ctx context.Context, id record.ObjectID) (*branch, error) {
	merge, err := t.Commit(id)
	if err != nil {
		return nil, err
	}
	span, err := t.Between(ctx, merge.Parents[0], merge.Parents[1])
	if err != nil {
		return nil, err
	}
	if len(span.MergeBases) != 1 {
		return nil, nil
	}
	commits, err := t.Commits(slices.Concat(span.MergeBases, merge.Parents))
	if err != nil {
		return nil, err
	}
	b := &branch{merge: id, fork: commits[0], base: commits[1], tip: commits[2]}
	if b.accepted, err = t.Diff(b.fork.Tree, b.tip.Tree); err != nil {
		return nil, err
	}
	meanwhile, err := t.Diff(b.fork.Tree, b.base.Tree)
	if err != nil {
		return nil, err
	}
	paths := meanwhile.Paths()
	if !slices.ContainsFunc(b.accepted, func(f record.FileChange) bool { return slices.Contains(paths, f.Path) }) {
		return nil, nil
	}
	return b, nil
}

// merge returns the tree that git merges to, or "" on a conflict.
func (t *trial) merge(ctx context.Context, b branch) (record.ObjectID, error) {
	tree, err := t.Git.Line(ctx, "merge-tree", "--write-tree", string(b.base.ID), string(b.tip.ID))
	if proc.ExitCode(err) == 1 {
		return "", nil
	}
	return record.ObjectID(strings.TrimSpace(tree)), err
}

// rebase returns the tree that git rebases to, or "" on a conflict.
func (t *trial) rebase(ctx context.Context, b branch) (record.ObjectID, error) {
	// A checkout can look dirty by itself, if its attributes ask for other line endings.
	if err := t.Git.Run(ctx, "checkout", "--quiet", "--force", "--detach", string(b.tip.ID)); err != nil {
		return "", err
	}
	err := t.Git.Run(ctx, "rebase", "--quiet", string(b.base.ID))
	if proc.ExitCode(err) == 1 {
		return "", t.Git.Run(ctx, "rebase", "--quit")
	}
	if err != nil {
		return "", err
	}
	tree, err := t.Git.Line(ctx, "rev-parse", "HEAD^{tree}")
	return record.ObjectID(tree), err
}

// ask counts whether a clean result keeps its accept, and names one that does not.
func (t *trial) ask(ctx context.Context, r result, count *tally) error {
	if r.tree == "" {
		return nil
	}
	now, err := t.Diff(r.base.Tree, r.tree)
	if err != nil {
		return err
	}
	kept, err := replay.Gives(r.accepted, now, t.ReplayBase(ctx, r.base))
	if err != nil {
		return fmt.Errorf("replay the branch of %s: %w", r.merge, err)
	}
	count.all++
	if kept {
		count.kept++
	} else {
		fmt.Printf("lost, of %s: the branch of %s\n", count.name, r.merge)
	}
	return nil
}
