package gating

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

const (
	gatePool     workspace.Pool = "gates"
	setupTimeout                = 30 * time.Minute
)

// gateWorkspace gives gates clean checkouts: the user's own when it holds the
// judged content and nothing else, and otherwise pooled worktrees.
type gateWorkspace struct {
	loop *load.Loop
	tree record.Digest

	mu      sync.Mutex
	current *gitstate.Repo
	// at is the commit that current was clean at.
	at       record.ObjectID
	triedOwn bool
	leases   []*workspace.Worktree
}

func (w *gateWorkspace) Checkout(ctx context.Context) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.current == nil && !w.triedOwn {
		w.triedOwn = true
		if err := preflight(ctx, w.loop.Project, w.loop.Repo.Top); err != nil {
			return "", err
		}
		if own, err := w.ownIsClean(ctx); err != nil {
			return "", err
		} else if own {
			w.current = w.loop.Repo
		}
	}
	if w.current == nil {
		tree, err := w.lease(ctx, w.loop.Branch.Tip.ID)
		if err != nil {
			return "", err
		}
		w.current, w.at = tree.Repo, w.loop.Branch.Tip.ID
	}
	return w.current.Top, nil
}

func (w *gateWorkspace) ownIsClean(ctx context.Context) (bool, error) {
	l := w.loop
	if l.Branch.Ref != l.Project.Head.Ref {
		return false, nil
	}
	// A detached loop's head has records that the checkout lacks.
	head, err := l.Repo.Resolve("HEAD")
	if err != nil {
		return false, err
	}
	if tree, err := l.Repo.TreeDigest(head.Tree, l.Scope()); err != nil || tree != w.tree {
		return false, err
	}
	w.at = head.ID
	clean, err := l.Repo.IsClean(ctx)
	if err == nil && !clean {
		l.Project.Tell(load.Event{Loop: l.ID, Text: "this checkout differs from the commit, so the gates run in a clean worktree"})
	}
	return clean, err
}

func (w *gateWorkspace) Modified(ctx context.Context) ([]string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.current == nil {
		return nil, nil
	}
	files, err := w.current.ChangedSince(ctx, w.at)
	if len(files) > 0 {
		// In the user's checkout the edits stay: they may be the user's own.
		w.current = nil
	}
	return files, err
}

func (w *gateWorkspace) BaseWith(ctx context.Context, files record.Change) (string, error) {
	l := w.loop
	var edit gitstate.Edit
	edit.Apply(files)
	tree, err := l.Repo.WriteTree(ctx, l.MergeBase.Tree, &edit)
	if err != nil {
		return "", err
	}
	c, err := l.Repo.WriteScratchCommit(ctx, tree, l.MergeBase.ID)
	if err != nil {
		return "", err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	base, err := w.lease(ctx, c.ID)
	if err != nil {
		return "", err
	}
	return base.Top, nil
}

func (w *gateWorkspace) lease(ctx context.Context, commit record.ObjectID) (*workspace.Worktree, error) {
	tree, err := Worktree(ctx, w.loop.Project, gatePool, commit)
	if err == nil {
		w.leases = append(w.leases, tree)
	}
	return tree, err
}

func (w *gateWorkspace) release() (err error) {
	for _, tree := range w.leases {
		err = errors.Join(err, tree.Release())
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

// Worktree leases a checkout of a commit that `[worktree] setup` has prepared.
func Worktree(ctx context.Context, p *load.Project, pool workspace.Pool, commit record.ObjectID) (*workspace.Worktree, error) {
	tree, err := workspace.Take(ctx, p.Repo, pool, commit)
	if err != nil {
		return nil, err
	}
	if err := setUp(ctx, p, tree, commit); err != nil {
		return nil, errors.Join(err, tree.Release())
	}
	return tree, nil
}

func setUp(ctx context.Context, p *load.Project, tree *workspace.Worktree, commit record.ObjectID) error {
	if p.Config.Worktree.Setup == "" {
		return nil
	}
	ok, evidence, err := gates.Probe(ctx, tree.Top, p.Config.Worktree.Setup, setupTimeout)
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
