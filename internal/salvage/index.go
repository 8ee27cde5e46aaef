package salvage

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// index is a copy of a workspace's index. The builder never sees what we stage
// in it, and a lock that a killed builder left does not stop us.
type index struct {
	site *Site
	repo *gitstate.Repo
	git  gitcmd.Git
	// scratch is a directory that lasts until close.
	scratch string
	// editedSubmodules lists those that snapshot took in as plain directories.
	editedSubmodules []string
}

func (s *Site) openIndex(repo *gitstate.Repo) (*index, error) {
	// A fixed name lets the next use clear what a kill leaves.
	scratch := strings.TrimSuffix(noteFile(repo, s.Dir), noteSuffix)
	file := filepath.Join(scratch, "index")
	if err := errors.Join(os.RemoveAll(scratch), os.MkdirAll(scratch, 0o700)); err != nil {
		return nil, fmt.Errorf("make a scratch directory: %w", err)
	}
	if err := copyWithTime(s.Index, file); err != nil {
		return nil, fmt.Errorf("copy the index: %w", err)
	}
	git := repo.Git.WithEnv("GIT_WORK_TREE="+s.Dir, "GIT_INDEX_FILE="+file)
	git.Dir = s.Dir
	return &index{site: s, repo: repo, git: git, scratch: scratch}, nil
}

// copyWithTime keeps an index's time, by which git knows the files that may have changed unseen.
func copyWithTime(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func (x *index) close() { _ = os.RemoveAll(x.scratch) } // The next use clears what is left.

// plainly returns git's arguments for a command that looks at every file, and runs no hook.
// They undo the settings that suit only the user's own checkout.
func plainly(args ...string) []string {
	return slices.Concat([]string{
		"-c", "core.sparseCheckout=false", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false",
		"-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "submodule.recurse=false",
		"-c", "core.ignoreStat=false", "-c", "core.fileMode=" + strconv.FormatBool(runtime.GOOS != "windows"),
	}, args)
}

// snapshot stores the workspace's files, less those that git ignores, and returns their tree.
func (x *index) snapshot(ctx context.Context) (record.ObjectID, error) {
	if err := x.openRepositories(ctx); err != nil {
		return "", err
	}
	if err := x.git.Run(ctx, plainly("add", "--all")...); err != nil {
		return "", err
	}
	tree, err := x.git.Line(ctx, plainly("write-tree")...)
	return record.ObjectID(tree), err
}

// checkOut makes the workspace's files those of a tree.
func (x *index) checkOut(ctx context.Context, tree record.ObjectID) error {
	// Git deletes only files that the index has, so it must have those of each submodule that tree has edited.
	change, err := x.repo.Diff(x.site.Start, tree)
	if err != nil {
		return err
	}
	var submodules []string
	for _, f := range change {
		if f.OldMode == record.ModeSubmodule && f.New == "" {
			submodules = append(submodules, f.Path)
		}
	}
	if err := x.treatAsPlain(ctx, submodules); err != nil {
		return err
	}
	if _, err := x.snapshot(ctx); err != nil {
		return err
	}
	return x.git.Run(ctx, plainly("read-tree", "--reset", "-u", string(tree))...)
}

// withoutUntouched drops each file that is, byte for byte, as a checkout writes it. Git may
// still store it as another blob, as when CRLF was committed under a text attribute.
func (x *index) withoutUntouched(ctx context.Context, edits record.Change) (record.Change, error) {
	isRewritten := func(f record.FileChange) bool {
		return f.OldMode == f.NewMode && strings.HasPrefix(string(f.NewMode), "100")
	}
	var entries strings.Builder
	for _, f := range edits {
		if isRewritten(f) {
			fmt.Fprintf(&entries, "%s %s\t%s\x00", f.OldMode, f.Old, f.Path)
		}
	}
	if entries.Len() == 0 {
		return edits, nil
	}
	git := x.git.WithEnv("GIT_INDEX_FILE=" + filepath.Join(x.scratch, "old"))
	originals := filepath.Join(x.scratch, "files")
	if _, err := git.Feed(ctx, entries.String(), plainly("update-index", "-z", "--index-info")...); err != nil {
		return nil, err
	}
	if err := git.Run(ctx, plainly("checkout-index", "--all", "--prefix="+originals+"/")...); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(edits, func(f record.FileChange) bool {
		return isRewritten(f) && sameBytes(filepath.Join(originals, f.Path), filepath.Join(x.site.Dir, f.Path))
	}), nil
}

// sameBytes reports whether two files can be read and are equal.
func sameBytes(a, b string) bool {
	sumA, errA := checksum(a)
	sumB, errB := checksum(b)
	return errA == nil && errB == nil && bytes.Equal(sumA, sumB)
}

func checksum(file string) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return hash.Sum(nil), err
}
