package workspace

import (
	"io/fs"
	"os"
	"path"

	"github.com/git-pdca/gh-pdca/internal/config"
)

// stamp tells cheaply whether a file has been written. That of a directory or a kept file holds only its type.
type stamp struct {
	Mode          fs.FileMode
	Size, ModTime int64
}

// inventory lists untracked files and directories, by their paths from the worktree's root.
type inventory map[string]stamp

// bytecodeDir is what Python writes beside each module that it imports. Among setup's files it only follows from them,
// so it may come and go.
const bytecodeDir = "__pycache__"

// leftovers are the files that a worktree holds beside its commit.
type leftovers struct {
	tree *Worktree
	keep config.Globs
}

func (w *Worktree) leftovers() leftovers { return leftovers{tree: w, keep: w.Declared.Keep} }

func (l leftovers) stampOf(file string) (stamp, error) {
	info, err := os.Lstat(l.tree.Path(file))
	if err != nil {
		return stamp{}, err
	}
	if info.IsDir() || l.keep.Match(file) {
		return stamp{Mode: info.Mode().Type()}, nil
	}
	return stamp{Mode: info.Mode(), Size: info.Size(), ModTime: info.ModTime().UnixNano()}, nil
}

// eachIn calls visit with the path of each entry of a directory.
func (l leftovers) eachIn(dir string, visit func(file string) error) error {
	entries, err := os.ReadDir(l.tree.Path(dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := visit(dir + "/" + entry.Name()); err != nil {
			return err
		}
	}
	return nil
}

// list adds a file, or a directory with all that is in it, to an inventory.
func (l leftovers) list(file string, into inventory) error {
	if path.Base(file) == bytecodeDir {
		return nil
	}
	s, err := l.stampOf(file)
	if err != nil {
		return err
	}
	into[file] = s
	if !s.Mode.IsDir() || l.keep.Match(file) {
		return nil
	}
	return l.eachIn(file, func(inner string) error { return l.list(inner, into) })
}

// sweep removes a file or a directory, but for what is kept and what is still as made lists it.
// It returns how many entries of made it found so.
func (l leftovers) sweep(file string, made inventory) (intact int, err error) {
	s, err := l.stampOf(file)
	if err != nil {
		return 0, err
	}
	was, isMade := made[file]
	_, inMade := made[path.Dir(file)]
	if isMade && was == s {
		intact = 1
	}
	switch {
	case l.keep.Match(file), inMade && path.Base(file) == bytecodeDir:
		return intact, nil
	case s.Mode.IsDir() && (intact == 1 || l.keep.Reaches(file)):
		return l.sweepIn(file, made, intact == 1)
	case intact == 1:
		return intact, nil
	}
	return 0, removeAll(l.tree.Path(file))
}

// sweepIn sweeps a directory's entries. One that setup did not make stays only if it holds something kept.
func (l leftovers) sweepIn(dir string, made inventory, isMade bool) (intact int, err error) {
	err = l.eachIn(dir, func(file string) error {
		n, err := l.sweep(file, made)
		intact += n
		return err
	})
	if isMade {
		return intact + 1, err
	}
	_ = os.Remove(l.tree.Path(dir)) // It fails unless the directory is empty.
	return intact, err
}
