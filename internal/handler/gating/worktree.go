package gating

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

// Worktree leases a workspace that holds a commit, and that `[worktree] setup` has prepared.
func Worktree(
	ctx context.Context, p *load.Project, pool workspace.Pool, commit record.ObjectID,
) (*workspace.Worktree, error) {
	return prepared(ctx, p, request(p, pool, commit))
}

func request(p *load.Project, pool workspace.Pool, commit record.ObjectID) workspace.Request {
	return workspace.Request{Pool: pool, Commit: commit, Declared: p.Config.Worktree, RecordRoot: p.Root()}
}

func prepared(ctx context.Context, p *load.Project, req workspace.Request) (*workspace.Worktree, error) {
	tree, err := workspace.Take(ctx, p.Repo, req)
	if err != nil {
		return nil, err
	}
	if !tree.NeedsSetup() {
		return tree, nil
	}
	if err := setUp(ctx, p, tree); err != nil {
		return nil, errors.Join(err, tree.Release())
	}
	return tree, nil
}

// setUp runs `[worktree] setup`, which must leave tracked files alone.
func setUp(ctx context.Context, p *load.Project, tree *workspace.Worktree) error {
	secrets, err := p.Secrets()
	if err != nil {
		return err
	}
	p.Tell(load.Event{Text: "preparing a workspace with [worktree] setup"})
	setup := gates.Setup{
		Cmd: tree.Declared.Setup, Dir: tree.Top, Environ: tree.Environ(), Secrets: secrets, StateDir: p.GateDir(),
	}
	if err := setup.Run(ctx); err != nil {
		return fmt.Errorf("%w in %s: %w", gates.ErrSetup, tree.Top, err)
	}
	edits, err := tree.Modified(ctx)
	if err != nil {
		return fmt.Errorf("look for files that [worktree] setup changed: %w", err)
	}
	if len(edits) > 0 {
		return fault.Heldf("[worktree] setup changes tracked files: %s; commit what it writes", phrase.List(edits))
	}
	return tree.KeepSetup(ctx)
}

// ReadyGates brings a worktree for the gates up to the loop's tip while a builder
// works, so that only the change is left to check out. It holds it until done,
// or all the lanes of a run would ready the same one.
func ReadyGates(ctx context.Context, l *load.Loop, v *load.View) (done func()) {
	if len(v.Snapshot.Gates) == 0 {
		return func() {}
	}
	// Other lanes start their builders first.
	const pause = 250 * time.Millisecond
	tip, leased := l.Branch.Tip.ID, make(chan *workspace.Worktree, 1)
	timer := time.AfterFunc(pause, func() {
		// The gates' own lease says what is wrong.
		tree, _ := workspace.Take(ctx, l.Repo, request(l.Project, gatePool, tip))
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
