package workspace

import (
	"context"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
)

// trackedAs is what the commit has at a path.
type trackedAs int

const (
	notTracked trackedAs = iota
	trackedFile
	trackedDir
	// trackedElsewhere is another checkout's to look after: a filled submodule, or the lent .git.
	trackedElsewhere
)

// untracked lists what a checkout holds beside its commit, ignored or not, by paths from the worktree's root.
// A directory stands for all that is in it.
//
// `git ls-files --others` would miss a socket, a .git in a tracked directory, and a directory in a file's place.
func (w *Worktree) untracked(ctx context.Context, c checkout) ([]string, error) {
	tracked, err := w.trackedIn(ctx, c)
	if err != nil {
		return nil, err
	}
	var found []string
	err = fs.WalkDir(os.DirFS(w.dirOf(c)), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		kind := tracked[foldCase(file)]
		if kind == trackedDir && entry.IsDir() || kind == trackedFile && !entry.IsDir() {
			return nil
		}
		if kind != trackedElsewhere {
			found = append(found, path.Join(c.Path, file))
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return found, err
}

func (w *Worktree) trackedIn(ctx context.Context, c checkout) (map[string]trackedAs, error) {
	files, err := w.gitIn(c).Fields(ctx, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	tracked := make(map[string]trackedAs, len(files))
	tracked["."], tracked[".git"] = trackedDir, trackedElsewhere
	for _, file := range files {
		file = foldCase(file)
		tracked[file] = trackedFile
		for dir := path.Dir(file); tracked[dir] == notTracked; dir = path.Dir(dir) {
			tracked[dir] = trackedDir
		}
	}
	for link := range c.Links {
		tracked[foldCase(link)] = trackedDir
		if _, filled := w.state.checkoutAt(path.Join(c.Path, link)); filled {
			tracked[foldCase(link)] = trackedElsewhere
		}
	}
	return tracked, nil
}

// foldCase makes equal the paths that the platform's usual file system takes for one.
func foldCase(file string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(file)
	}
	return file
}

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

// HasOutput reports whether the worktree holds any file beside the commit, the copies and what setup made.
func (w *Worktree) HasOutput(ctx context.Context) (bool, error) {
	now := inventory{}
	if err := w.eachUntracked(ctx, func(file string) error { return w.leftovers().list(file, now) }); err != nil {
		return false, err
	}
	for file, s := range now {
		made, isMade := w.state.Made[file]
		// What is in a kept directory is not listed, and may be new.
		if w.Declared.Keep.Match(file) || (!isMade || made != s) && !slices.Contains(w.copied, file) {
			return true, nil
		}
	}
	return false, nil
}
