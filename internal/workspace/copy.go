package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// toCopy lists the files of the user's checkout that `[worktree] copy` names, and neither it nor the commit tracks.
func (w *Worktree) toCopy(ctx context.Context) ([]string, error) {
	if len(w.Declared.Copy) == 0 {
		return nil, nil
	}
	commit, err := w.repo.Commit(w.Commit)
	if err != nil {
		return nil, err
	}
	// Git knows fewer kinds of pattern, so it is only told which directories to look in.
	args := []string{"ls-files", "--others", "-z", "--"}
	for _, pattern := range w.Declared.Copy {
		if wild := strings.IndexAny(pattern, "*?[{"); wild >= 0 {
			pattern = path.Dir(pattern[:wild] + "*")
		}
		args = append(args, pattern)
	}
	untracked, err := w.repo.Git.Fields(ctx, args...)
	if err != nil {
		return nil, fmt.Errorf("look for the files of [worktree] copy: %w", err)
	}
	var files []string
	for _, file := range untracked {
		if !w.Declared.Copy.Match(file) || !leadsToFile(w.repo.Path(file)) {
			continue
		}
		committed, err := w.repo.Lookup(commit.Tree, file)
		if err != nil {
			return nil, err
		}
		if committed.ID == "" {
			files = append(files, file)
		}
	}
	return files, nil
}

func leadsToFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}

// copyDeclared brings the files that `[worktree] copy` names from the user's checkout.
func (w *Worktree) copyDeclared() error {
	root, err := os.OpenRoot(w.Top)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range w.copied {
		// The root refuses a link, in the commit, that would take the copy elsewhere.
		err := errors.Join(root.MkdirAll(filepath.FromSlash(path.Dir(file)), 0o777), root.RemoveAll(file))
		if err == nil {
			err = copyFile(w.repo.Path(file), w.Path(file))
		}
		if err != nil {
			return fmt.Errorf("bring %s for [worktree] copy: %w", file, err)
		}
	}
	return nil
}

// removeCopies takes away what copyDeclared brought.
func (w *Worktree) removeCopies() error {
	copied := w.copied
	w.copied = nil // After a release, the files there are another owner's.
	if len(copied) == 0 || !isDir(w.Top) {
		return nil
	}
	root, err := os.OpenRoot(w.Top)
	if err != nil {
		return fmt.Errorf("remove the files of [worktree] copy: %w", err)
	}
	defer root.Close()
	for _, file := range copied {
		// A gate may have put anything in its way. The next use sweeps that, and it must not cost this one's result.
		_ = root.Remove(filepath.FromSlash(file))
	}
	return nil
}
