package main

import (
	"context"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// keepOnly gives each result a history of its own, and prunes all else. In
// the real history, later commits would keep the accepted files alive.
//
//	fork'---base'---head       with the trees of the fork, the base and the result
func (t *trial) keepOnly(ctx context.Context, results []result) error {
	refs, err := t.Git.Output(ctx, "for-each-ref", "--format=delete %(refname)")
	if err != nil {
		return err
	}
	for i := range results {
		r := &results[i]
		fork, err := t.WriteScratchCommit(ctx, r.fork.Tree)
		if err != nil {
			return err
		}
		if r.base, err = t.WriteScratchCommit(ctx, r.base.Tree, fork.ID); err != nil {
			return err
		}
		head, err := t.WriteScratchCommit(ctx, r.tree, r.base.ID)
		if err != nil {
			return err
		}
		refs += fmt.Sprintf("create refs/trial/%d %s\n", i, head.ID)
	}
	if _, err := t.Git.Feed(ctx, refs, "update-ref", "--no-deref", "--stdin"); err != nil {
		return err
	}
	for _, command := range [][]string{
		{"symbolic-ref", "HEAD", "refs/heads/none"},
		{"read-tree", "--empty"},
		{"reflog", "expire", "--expire=now", "--all"},
		{"gc", "--quiet", "--prune=now"},
	} {
		if err := t.Git.Run(ctx, command...); err != nil {
			return err
		}
	}
	return nil
}

// askAgain asks about each result in the pruned clone.
func (t *trial) askAgain(ctx context.Context, results []result) error {
	count, bereft := tally{name: "clean rebases, after git gc --prune=now"}, 0
	for _, r := range results {
		if err := t.ask(ctx, r, &count); err != nil {
			return err
		}
		lacks, err := t.lacksAny(r.accepted)
		if err != nil {
			return err
		}
		if lacks {
			bereft++
		}
	}
	fmt.Printf("%s (%d had lost an accepted blob)\n", count, bereft)
	return nil
}

func (t *trial) lacksAny(accepted record.Change) (bool, error) {
	for _, f := range accepted {
		_, found, err := t.FindBlob(f.New, 0)
		if err != nil {
			return false, err
		}
		if f.New != "" && !found {
			return true, nil
		}
	}
	return false, nil
}
