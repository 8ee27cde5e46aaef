package workspace

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
)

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
	if err := w.writeStartUpHook(); err != nil {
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
