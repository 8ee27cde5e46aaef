package gating

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

// Worktree leases a checkout of a commit that `[worktree] setup` has prepared.
func Worktree(
	ctx context.Context,
	p *load.Project,
	pool workspace.Pool,
	commit record.ObjectID,
) (*workspace.Worktree, error) {
	tree, err := workspace.Take(ctx, p.Repo, pool, commit)
	if err != nil {
		return nil, err
	}
	if err := setUp(ctx, p, tree, commit); err != nil {
		return nil, errors.Join(err, tree.Release())
	}
	return tree, nil
}

// setUp runs `[worktree] setup`, which must leave tracked files alone.
func setUp(ctx context.Context, p *load.Project, tree *workspace.Worktree, commit record.ObjectID) error {
	if p.Config.Worktree.Setup == "" {
		return nil
	}
	ok, evidence, err := Probe(ctx, p, tree.Top, p.Config.Worktree.Setup, setupTimeout)
	if err != nil {
		return fmt.Errorf("run [worktree] setup: %w", err)
	}
	if !ok {
		return fmt.Errorf("[worktree] setup did not succeed in %s: %s", tree.Top, evidence)
	}
	edits, err := tree.ChangedSince(ctx, commit)
	if len(edits) > 0 {
		return fault.Heldf("[worktree] setup changes tracked files: %s; commit what it writes", phrase.List(edits))
	}
	return err
}

// ReadyGates brings a worktree for the gates up to the loop's tip while a builder
// works, so that only the change is left to check out. It holds it until done,
// or all the lanes of a run would ready the same one.
func ReadyGates(ctx context.Context, l *load.Loop, v *load.View) (done func()) {
	if l.Branch.Ref == l.Project.Head.Ref || len(v.Snapshot.Gates) == 0 {
		return func() {}
	}
	// Other lanes start their builders first.
	const pause = 250 * time.Millisecond
	tip, leased := l.Branch.Tip.ID, make(chan *workspace.Worktree, 1)
	timer := time.AfterFunc(pause, func() {
		tree, _ := workspace.Take(ctx, l.Repo, gatePool, tip) // The gates' own lease says what is wrong.
		leased <- tree
	})
	return func() {
		if !timer.Stop() {
			if tree := <-leased; tree != nil {
				_ = tree.Release() // The lock ends with us in any case.
			}
		}
	}
}
