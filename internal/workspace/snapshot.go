package workspace

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Snapshot stores the worktree's files in the user's repository, less those that git ignores, and returns their tree.
// A file that nobody changed keeps its blob, even if git would store it differently today.
func (w *Worktree) Snapshot(ctx context.Context) (record.ObjectID, error) {
	project := w.state.Checkouts[0]
	files, err := w.modifiedIn(ctx, project)
	if err != nil {
		return "", err
	}
	git, err := w.staging()
	if err != nil {
		return "", err
	}
	added, err := git.Fields(ctx, staged("ls-files", "--others", "--exclude-standard", "-z")...)
	if err != nil {
		return "", err
	}
	for _, file := range slices.Concat(added, slices.Collect(maps.Keys(project.Links))) {
		if !slices.Contains(w.copied, file) {
			files = append(files, strings.TrimSuffix(file, "/")) // That marks a repository.
		}
	}
	_, err = git.Feed(ctx, strings.Join(files, "\x00"),
		staged("update-index", "--add", "--remove", "--replace", "-z", "--stdin")...)
	if err != nil {
		return "", err
	}
	tree, err := git.Line(ctx, staged("write-tree")...)
	return record.ObjectID(tree), err
}

// Restore puts the worktree's files back as a Snapshot had them.
func (w *Worktree) Restore(ctx context.Context, tree record.ObjectID) error {
	git, err := w.staging()
	if err != nil {
		return err
	}
	if err := git.Run(ctx, staged("read-tree", "--reset", "-u", string(tree))...); err != nil {
		return err
	}
	return errors.Join(git.Run(ctx, staged("clean", "-ffdq")...), w.copyDeclared())
}

// staging runs git on the worktree's files by the user's repository, with a spare index that holds the commit.
func (w *Worktree) staging() (gitcmd.Git, error) {
	index := w.inStore("staging")
	git := w.repo.Git.WithEnv("GIT_WORK_TREE="+w.Top, "GIT_INDEX_FILE="+index)
	git.Dir = w.Top
	if err := errors.Join(os.RemoveAll(index), os.RemoveAll(index+".lock")); err != nil {
		return git, err
	}
	ours := filepath.Join(w.gitDirOf(checkout{}), "index")
	info, err := os.Stat(ours)
	if err != nil {
		return git, err
	}
	// By the index's age, git knows which files it cannot judge by their times.
	return git, errors.Join(copyFile(ours, index), os.Chtimes(index, info.ModTime(), info.ModTime()))
}

// staged returns git's arguments for a command of staging. They undo what suits only the user's own checkout.
func staged(args ...string) []string {
	options := []string{
		"-c", "core.fileMode=" + strconv.FormatBool(runtime.GOOS != "windows"), "-c", "core.splitIndex=false",
		"-c", "core.fsmonitor=false", "-c", "core.ignoreStat=false", "-c", "submodule.recurse=false",
	}
	return plainly(append(options, args...)...)
}
