package gating

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

const gatePool workspace.Pool = "gates"

// gateWorkspace gives one run of gates its worktrees. No gate runs in a checkout of the user's.
type gateWorkspace struct {
	loop        *load.Loop
	fromNothing bool
	lab         *lab

	// head holds the judged commit, and base what a red-green gate compares it with. Each is nil until it is needed.
	head, base *workspace.Worktree
	// hostChecked says that the required doctor checks have passed.
	hostChecked bool
}

// Checkout returns the directory of a worktree that holds the judged commit.
func (w *gateWorkspace) Checkout(ctx context.Context) (dir string, err error) {
	if !w.hostChecked {
		if err := preflight(ctx, w.loop.Project, w.loop.Repo.Top); err != nil {
			return "", err
		}
		w.hostChecked = true
	}
	if w.head == nil {
		if w.head, err = w.lease(ctx, w.loop.Branch.Tip.ID); err != nil {
			return "", err
		}
	}
	return w.head.Top, nil
}

// Modified lists the tracked files that gates have edited. If there are any, the next Checkout gives a clean worktree.
func (w *gateWorkspace) Modified(ctx context.Context) ([]string, error) {
	files, err := w.head.Modified(ctx)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, nil
	}
	return files, giveBack(&w.head)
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
	if err := giveBack(&w.base); err != nil {
		return "", err
	}
	if w.base, err = w.lease(ctx, c.ID); err != nil {
		return "", err
	}
	return w.base.Top, nil
}

func (w *gateWorkspace) leftFiles(ctx context.Context) (bool, error) { return w.head.HasOutput(ctx) }

// environ returns the environment for a gate in a directory that Checkout, BaseWith or the lab gave.
func (w *gateWorkspace) environ(dir string) []string {
	if tree := w.lab.worktreeAt(dir); tree != nil {
		return tree.Environ()
	}
	if dir == w.head.Top {
		return w.head.Environ()
	}
	return w.base.Environ()
}

func (w *gateWorkspace) lease(ctx context.Context, commit record.ObjectID) (*workspace.Worktree, error) {
	req := request(w.loop.Project, gatePool, commit)
	req.FromNothing = w.fromNothing
	return prepared(ctx, w.loop.Project, req)
}

func (w *gateWorkspace) release() error { return errors.Join(giveBack(&w.head), giveBack(&w.base)) }

// giveBack releases a worktree, if there is one, and forgets it.
func giveBack(tree **workspace.Worktree) error {
	if *tree == nil {
		return nil
	}
	defer func() { *tree = nil }()
	return (*tree).Release()
}
