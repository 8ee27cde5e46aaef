package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/salvage"
)

// Request says what a worktree is to hold.
type Request struct {
	Pool     Pool
	Commit   record.ObjectID
	Declared config.Worktree
	// RecordRoot is the directory of the records. A change to them is no reason to run setup again.
	RecordRoot string
	// FromNothing keeps nothing of the worktree's earlier uses: neither what setup made, nor the kept caches.
	FromNothing bool
}

// Worktree holds exactly a commit, with its submodules, and what `[worktree]` declares. It has one owner until
// Release, who may do anything in Top: it is a repository of its own, which only borrows the user's objects.
type Worktree struct {
	Request
	// Top is the root of its files.
	Top string

	slot
	repo  *gitstate.Repo
	state state
	// incomplete says that cleaning has removed tracked files, which filling must write again.
	incomplete bool
	// copied lists the files that come from the user's checkout.
	copied []string
	// setupKey identifies what setup would run on now.
	setupKey record.Digest
	// checkouts are the user's own.
	checkouts []string
}

// Take leases a worktree. If it NeedsSetup, the caller runs that and then calls KeepSetup.
func Take(ctx context.Context, r *gitstate.Repo, req Request) (*Worktree, error) {
	s, err := takeSlot(r, req.Pool)
	if err != nil {
		return nil, err
	}
	// A killed driver may have left a builder's work here.
	if err := salvage.Rescue(ctx, r, s.dir); err != nil {
		return nil, errors.Join(err, s.Release())
	}
	w := &Worktree{Request: req, Top: s.dir, slot: s, repo: r}
	if err := w.prepare(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("prepare the workspace %s: %w", w.Top, err), w.Release())
	}
	return w, nil
}

// Release removes the copied files, which may be secrets, and returns the worktree to its pool.
func (w *Worktree) Release() error { return errors.Join(w.removeCopies(), w.slot.Release()) }

// Path returns where a file of the tree lies in the worktree.
func (w *Worktree) Path(file string) string { return filepath.Join(w.Top, filepath.FromSlash(file)) }

// Borrowed lists the directories, outside Top and in the pool, that git reads when it is run in Top.
func (w *Worktree) Borrowed() []string {
	var dirs []string
	for _, c := range w.state.Checkouts {
		dirs = append(dirs, filepath.Join(w.gitDirOf(c), "objects"))
	}
	return dirs
}

// errNotReusable says that a slot is new, or that what is in it cannot be trusted.
var errNotReusable = errors.New("the workspace cannot be used again")

func (w *Worktree) prepare(ctx context.Context) error {
	var (
		reading errgroup.Group
		from    source
	)
	reading.Go(func() (err error) {
		from, err = readSource(ctx, w.repo.Git)
		return err
	})
	reading.Go(func() (err error) {
		w.copied, err = w.toCopy(ctx)
		return err
	})
	reading.Go(func() (err error) {
		w.checkouts, err = w.repo.Checkouts(ctx)
		return err
	})
	reusable := !w.FromNothing && w.takeState() == nil && w.clean(ctx) == nil
	if err := reading.Wait(); err != nil {
		return err
	}
	if reusable && w.fill(ctx, from) == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// It is new, or a kill or its last user left it broken.
	w.state = state{}
	if err := w.empty(); err != nil {
		return err
	}
	return w.fill(ctx, from)
}

// plainly returns git's arguments for a command that checks out every file, and runs none of the user's hooks.
func plainly(args ...string) []string {
	return append([]string{"-c", "core.sparseCheckout=false", "-c", "core.hooksPath=" + os.DevNull}, args...)
}
