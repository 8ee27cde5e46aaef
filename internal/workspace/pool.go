// Package workspace makes the checkouts that gates and agents work in, apart from the user's own.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Pool names a set of reusable worktrees. Ignored files, such as build caches,
// stay in a worktree between uses, so work that must not share them uses
// different pools.
type Pool string

// Worktree is a pooled checkout with one owner until Release.
type Worktree struct {
	*gitstate.Repo
	lock *flock.Flock
}

// Release returns the worktree to its pool.
func (w *Worktree) Release() error { return w.lock.Unlock() }

// whole makes a full checkout, and runs none of the user's hooks.
var whole = []string{"-c", "core.sparseCheckout=false", "-c", "core.hooksPath=" + os.DevNull}

const ownerFile = "repository"

// Take returns a clean, detached checkout of a commit. Pools lie in the
// user's cache directory, because many tools skip every path with .git in it.
func Take(ctx context.Context, r *gitstate.Repo, pool Pool, commit record.ObjectID) (*Worktree, error) {
	root, err := poolRoot(r)
	if err != nil {
		return nil, fmt.Errorf("find a place for worktrees: %w", err)
	}
	for n := 1; ; n++ {
		dir := filepath.Join(root, string(pool)+"-"+strconv.Itoa(n))
		lock, err := gitstate.TryLock(dir)
		if err != nil {
			return nil, fmt.Errorf("lock a worktree: %w", err)
		}
		if lock == nil {
			continue
		}
		checkout, err := reuse(ctx, r, dir, commit)
		if err != nil && ctx.Err() == nil {
			// It is new, or a kill left it broken.
			checkout, err = create(ctx, r, dir, commit)
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("prepare the worktree %s: %w", dir, err), lock.Unlock())
		}
		return &Worktree{Repo: checkout, lock: lock}, nil
	}
}

func reuse(ctx context.Context, r *gitstate.Repo, dir string, commit record.ObjectID) (*gitstate.Repo, error) {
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
	if _, err := checkout.Git(ctx, append(whole, "checkout", "--quiet", "--force", "--detach", string(commit))...); err != nil {
		return nil, err
	}
	_, err = checkout.Git(ctx, "clean", "-ffdq")
	checkout.Branch = ""
	return checkout, err
}

func create(ctx context.Context, r *gitstate.Repo, dir string, commit record.ObjectID) (*gitstate.Repo, error) {
	// Git reads every worktree's files while it adds one, so adds take turns.
	turn := flock.New(filepath.Join(filepath.Dir(dir), "add.lock"))
	if _, err := turn.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	err := os.RemoveAll(dir)
	if err == nil {
		err = r.GitWrite(ctx, nil, append(whole, "worktree", "add", "--quiet", "--force", "--force", "--detach", "--no-checkout", dir, string(commit))...)
	}
	if err = errors.Join(err, turn.Unlock()); err != nil {
		return nil, err
	}
	return reuse(ctx, r, dir, commit)
}

// poolRoot returns this repository's directory of pools. Making a new one
// removes those whose repository is gone.
func poolRoot(r *gitstate.Repo) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	all := filepath.Join(cache, "git-pdca")
	root := filepath.Join(all, record.NewFields("pool").Add(r.CommonDir).Digest().Short())
	if _, err := os.Stat(filepath.Join(root, ownerFile)); err == nil {
		return root, nil
	}
	if err := atomicfile.WritePrivate(filepath.Join(root, ownerFile), []byte(r.CommonDir)); err != nil {
		return "", err
	}
	others, err := os.ReadDir(all)
	for _, other := range others {
		dir := filepath.Join(all, other.Name())
		if owner, err := os.ReadFile(filepath.Join(dir, ownerFile)); err == nil {
			if _, err := os.Stat(string(owner)); errors.Is(err, fs.ErrNotExist) {
				_ = os.RemoveAll(dir) // Tidying must not stop the work in hand.
			}
		}
	}
	return root, err
}

// Snapshot stores the worktree's files, less those that git ignores, and returns their tree.
func (w *Worktree) Snapshot(ctx context.Context) (record.ObjectID, error) {
	if _, err := w.Git(ctx, slices.Concat(whole, []string{"add", "--all"})...); err != nil {
		return "", err
	}
	tree, err := w.GitLine(ctx, "write-tree")
	return record.ObjectID(tree), err
}

// Restore puts the worktree's files back as a Snapshot had them.
func (w *Worktree) Restore(ctx context.Context, tree record.ObjectID) error {
	if _, err := w.Git(ctx, slices.Concat(whole, []string{"read-tree", "--reset", "-u", string(tree)})...); err != nil {
		return err
	}
	_, err := w.Git(ctx, "clean", "-ffdq")
	return err
}
