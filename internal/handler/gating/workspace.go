package gating

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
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

// Checkout returns the directory of a clean checkout of the judged content.
func (w *gateWorkspace) Checkout(ctx context.Context) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.current == nil && !w.triedOwn {
		w.triedOwn = true
		if err := preflight(ctx, w.loop.Project, w.loop.Repo.Top); err != nil {
			return "", err
		}
		own, err := w.ownIsClean(ctx)
		if err != nil {
			return "", err
		}
		if own {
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

// ownIsClean reports whether the user's checkout holds the judged content and nothing else.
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
	tree, err := l.Repo.TreeDigest(head.Tree, l.Scope())
	if err != nil {
		return false, err
	}
	if tree != w.tree {
		return false, nil
	}
	w.at = head.ID
	clean, err := l.Repo.IsClean(ctx)
	if err == nil && !clean {
		l.Project.Tell(
			load.Event{Loop: l.ID, Text: "this checkout differs from the commit, so the gates run in a clean worktree"},
		)
	}
	return clean, err
}

// Modified lists the tracked files that gates have edited. If there are any, the next Checkout gives a fresh one.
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

// BaseWith returns the directory of a checkout of the loop's base, with only these files changed.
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
