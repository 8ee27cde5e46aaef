package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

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
	// GitDir is ours, outside Top. Its index knows the files as they were checked out.
	GitDir string

	slot
	repo  *gitstate.Repo
	state state
	// copied lists the files that come from the user's checkout.
	copied []string
	// setupKey identifies what setup would run on now.
	setupKey record.Digest
	// checkouts are the user's own.
	checkouts []string
}

// Take leases a worktree that holds a commit and nothing else.
func Take(ctx context.Context, r *gitstate.Repo, pool Pool, commit record.ObjectID) (*Worktree, error) {
	return Request{Pool: pool, Commit: commit}.Take(ctx, r)
}

// Take leases a worktree. If it NeedsSetup, the caller runs that and then calls KeepSetup.
func (req Request) Take(ctx context.Context, r *gitstate.Repo) (*Worktree, error) {
	s, err := takeSlot(r, req.Pool)
	if err != nil {
		return nil, err
	}
	// A killed driver may have left a builder's work here.
	if err := salvage.Rescue(ctx, r, s.dir); err != nil {
		return nil, errors.Join(err, s.Release())
	}
	w := &Worktree{Request: req, Top: s.dir, slot: s, repo: r}
	w.GitDir = w.gitDirOf(checkout{})
	if err := w.prepare(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("prepare the workspace %s: %w", w.Top, err), s.Release())
	}
	return w, nil
}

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

// clean removes all that the last user wrote, but for what is kept. It notes if they changed a file of setup's.
func (w *Worktree) clean(ctx context.Context) error {
	intact := 0
	for _, c := range w.state.Checkouts {
		n, err := w.cleanCheckout(ctx, c)
		if err != nil {
			return err
		}
		intact += n
	}
	if intact != len(w.state.Made) {
		w.state.Setup = ""
	}
	return nil
}

// cleanCheckout returns how many of setup's files it found intact.
func (w *Worktree) cleanCheckout(ctx context.Context, c checkout) (intact int, err error) {
	if !isDir(w.dirOf(c)) {
		return 0, errNotReusable
	}
	var (
		both    errgroup.Group
		touched []string
	)
	both.Go(func() (err error) {
		touched, err = w.touched(ctx, c)
		return err
	})
	both.Go(func() error {
		untracked, err := w.untracked(ctx, c)
		for _, file := range untracked {
			n, sweepErr := w.leftovers().sweep(file, w.state.Made)
			intact, err = intact+n, errors.Join(err, sweepErr)
		}
		return err
	})
	if err := both.Wait(); err != nil {
		return 0, err
	}
	// The root follows no link that was left in the place of a directory.
	root, err := os.OpenRoot(w.dirOf(c))
	if err != nil {
		return 0, err
	}
	defer root.Close()
	for _, file := range touched {
		if err := root.RemoveAll(file); err != nil {
			return 0, err
		}
	}
	return intact, nil
}

// fill brings a clean or an empty worktree to what was asked for.
func (w *Worktree) fill(ctx context.Context, from source) error {
	f := &filling{tree: w}
	if err := f.checkOut(ctx, from, submodule{commit: w.Commit}); err != nil {
		return err
	}
	for _, old := range w.state.Checkouts {
		stillLinked := func(c checkout) bool { return c.isLinkedAt(old.Path) }
		stillFilled := func(c checkout) bool { return c.Path == old.Path }
		if slices.ContainsFunc(f.done, stillLinked) && !slices.ContainsFunc(f.done, stillFilled) {
			return errNotReusable // It has the files of a submodule that is now left out.
		}
	}
	w.state.Checkouts = f.done
	if err := w.settleSetup(ctx, f.changed); err != nil {
		return err
	}
	if err := w.copyDeclared(); err != nil {
		return err
	}
	return w.saveState()
}

// isLinkedAt reports whether a checkout has a submodule at a path from the worktree's root.
func (c checkout) isLinkedAt(file string) bool {
	links := slices.Collect(maps.Keys(c.Links))
	return slices.ContainsFunc(links, func(link string) bool { return path.Join(c.Path, link) == file })
}

// filling is one pass over a commit and its submodules.
type filling struct {
	tree *Worktree
	done []checkout
	// changed lists the paths at which the worktree's last commit was different.
	changed []string
}

// checkOut fills a submodule, and those in it. The project itself is the one with no path.
func (f *filling) checkOut(ctx context.Context, from source, sub submodule) error {
	w := f.tree
	old, known := w.state.checkoutAt(sub.path)
	if !known {
		// The place may have been an empty submodule's, or the git directory an earlier one's.
		if err := errors.Join(removeAll(w.gitDirOf(old)), removeAll(w.dirOf(old))); err != nil {
			return err
		}
	}
	if err := errors.Join(os.MkdirAll(w.dirOf(old), 0o777), from.writeGitDir(w.gitDirOf(old), sub.commit)); err != nil {
		return err
	}
	if sub.path != "" {
		if err := fetchMissing(ctx, w.gitIn(old), sub); err != nil {
			return err
		}
	}
	now, changed, err := w.update(ctx, old, from, sub.commit)
	if err != nil {
		return err
	}
	f.done = append(f.done, now)
	for _, file := range changed {
		f.changed = append(f.changed, path.Join(now.Path, file))
	}
	inner, err := w.submodulesOf(ctx, now)
	if err != nil {
		return err
	}
	for _, one := range inner {
		clone, err := w.sourceOf(ctx, from, one)
		if err != nil {
			return err
		}
		if err := f.checkOut(ctx, clone, one); err != nil {
			return err
		}
	}
	return nil
}

func (w *Worktree) leftovers() leftovers { return leftovers{tree: w, keep: w.Declared.Keep} }

// eachUntracked visits what the worktree holds beside its commit. A directory stands for all that is in it.
func (w *Worktree) eachUntracked(ctx context.Context, visit func(file string) error) error {
	for _, c := range w.state.Checkouts {
		files, err := w.untracked(ctx, c)
		if err != nil {
			return err
		}
		for _, file := range files {
			if err := visit(file); err != nil {
				return err
			}
		}
	}
	return nil
}

// plainly returns git's arguments for a command that checks out every file, and runs none of the user's hooks.
func plainly(args ...string) []string {
	return append([]string{"-c", "core.sparseCheckout=false", "-c", "core.hooksPath=" + os.DevNull}, args...)
}
