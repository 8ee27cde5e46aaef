package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Worktree is a pooled checkout of the repository, with one owner until Release.
type Worktree struct {
	*gitstate.Repo
	slot
}

// Take returns a clean, detached checkout of a commit.
func Take(ctx context.Context, r *gitstate.Repo, pool Pool, commit record.ObjectID) (*Worktree, error) {
	s, err := takeSlot(r, pool)
	if err != nil {
		return nil, err
	}
	checkout, err := reuseWorktree(ctx, r, s.dir, commit)
	if err != nil && ctx.Err() == nil {
		// It is new, or a kill left it broken.
		checkout, err = newWorktree(ctx, r, s.dir, commit)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("prepare the worktree %s: %w", s.dir, err), s.Release())
	}
	return &Worktree{Repo: checkout, slot: s}, nil
}

// Snapshot stores the worktree's files, less those that git ignores, and returns their tree.
func (w *Worktree) Snapshot(ctx context.Context) (record.ObjectID, error) {
	if err := w.Git.Run(ctx, plainly("add", "--all")...); err != nil {
		return "", err
	}
	tree, err := w.Git.Line(ctx, "write-tree")
	return record.ObjectID(tree), err
}

// Restore puts the worktree's files back as a Snapshot had them.
func (w *Worktree) Restore(ctx context.Context, tree record.ObjectID) error {
	if err := w.Git.Run(ctx, plainly("read-tree", "--reset", "-u", string(tree))...); err != nil {
		return err
	}
	return w.Git.Run(ctx, "clean", "-ffdq")
}

// plainly returns git's arguments for a command that checks out every file, and runs none of the user's hooks.
func plainly(args ...string) []string {
	return append([]string{"-c", "core.sparseCheckout=false", "-c", "core.hooksPath=" + os.DevNull}, args...)
}

func reuseWorktree(ctx context.Context, r *gitstate.Repo, dir string, commit record.ObjectID) (*gitstate.Repo, error) {
	// Without it, git would find any repository that lies above the pool.
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		return nil, err
	}
	checkout, err := r.Sibling(ctx, dir)
	if err != nil {
		return nil, err
	}
	if checkout.CommonDir != r.CommonDir {
		return nil, errors.New("it belongs to another repository")
	}
	err = checkout.Git.Run(ctx, plainly("checkout", "--quiet", "--force", "--detach", string(commit))...)
	if err != nil {
		return nil, err
	}
	checkout.Branch = ""
	return checkout, checkout.Git.Run(ctx, "clean", "-ffdq")
}

func newWorktree(ctx context.Context, r *gitstate.Repo, dir string, commit record.ObjectID) (*gitstate.Repo, error) {
	if err := addWorktree(ctx, r, dir, commit); err != nil {
		return nil, err
	}
	return reuseWorktree(ctx, r, dir, commit)
}

// addWorktree makes dir a worktree with no files.
func addWorktree(ctx context.Context, r *gitstate.Repo, dir string, commit record.ObjectID) error {
	// Git reads every worktree's files while it adds one, so adds take turns.
	turn := flock.New(filepath.Join(filepath.Dir(dir), "add.lock"))
	if _, err := turn.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("wait to add a worktree: %w", err)
	}
	defer turn.Close()
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return r.Git.Write(ctx, nil, plainly(
		"worktree", "add", "--quiet", "--force", "--force", "--detach", "--no-checkout", dir, string(commit))...)
}
