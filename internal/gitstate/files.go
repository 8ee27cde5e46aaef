package gitstate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// fileMover takes a checkout's index and files from one tree to another, and loses no edit.
type fileMover struct {
	repo *Repo
	// keep selects the files whose edits stay although the new tree changes them.
	keep func(file string) bool
	// resuming says that an earlier move was cut short. Only then can a half-written file be ours.
	resuming bool
}

// move is the two-way merge that `git switch` does. Where git refuses, it settles the files that
// are in the way only because keep selects them or an earlier move was cut short, and tries again.
func (m fileMover) move(ctx context.Context, from, to record.ObjectID) error {
	awaitUnlock(filepath.Join(m.repo.GitDir, "index"))
	change, err := m.repo.Diff(from, to)
	if err != nil {
		return err
	}
	if err := m.spareUntracked(ctx, change); err != nil {
		return err
	}
	merge := func() error {
		return m.repo.Git.Write(ctx, nil, "read-tree", "-m", "-u", string(cmp.Or(from, EmptyTree)), string(to))
	}
	if merge() == nil {
		return nil
	}
	conflicts, err := m.repo.Git.Output(ctx, "ls-files", "--unmerged")
	if err != nil {
		return err
	}
	if conflicts != "" {
		return fault.Heldf("this checkout has unresolved conflicts; resolve them, and run this again")
	}
	if err := m.settleEdits(ctx, change); err != nil {
		return err
	}
	if err := merge(); err != nil {
		return fmt.Errorf("update the checkout in %s: %w", m.repo.Top, err)
	}
	return nil
}

// settleEdits sets the index entry of each edited file of a change, so that the merge can go on.
func (m fileMover) settleEdits(ctx context.Context, change record.Change) error {
	edits, err := m.repo.Edits(ctx)
	if err != nil {
		return err
	}
	edited := make(map[string]bool, len(edits))
	for _, file := range edits {
		edited[file] = true
	}
	var entries []byte
	for _, f := range change {
		if !edited[f.Path] {
			continue
		}
		state, err := m.stateOf(ctx, f)
		if err != nil {
			return err
		}
		staged, err := m.hasOwnStagedVersion(ctx, f)
		if err != nil {
			return err
		}
		switch {
		case staged:
			return editsInTheWay(f.Path)
		case state == cutShort:
			// With the old entry and no file, the merge writes it again.
			if err := os.Remove(m.repo.Path(f.Path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("clear a file that was cut short: %w", err)
			}
			entries = append(entries, indexInfo(f.Path, Entry{Mode: f.OldMode, ID: f.Old})...)
		case state == written || m.keep(f.Path):
			// The merge leaves a file alone when the index already has its new entry.
			entries = append(entries, indexInfo(f.Path, Entry{Mode: f.NewMode, ID: f.New})...)
		default:
			return editsInTheWay(f.Path)
		}
	}
	return m.repo.Git.Write(ctx, entries, "update-index", "-q", "--refresh", "-z", "--index-info")
}

// hasOwnStagedVersion reports whether the index holds a version of a file that neither side of the change has.
func (m fileMover) hasOwnStagedVersion(ctx context.Context, f record.FileChange) (bool, error) {
	// An earlier move has passed this test, and may have staged a version of its own.
	if m.resuming || m.keep(f.Path) {
		return false, nil
	}
	line, err := m.repo.Git.Line(ctx, "ls-files", "--format=%(objectname)", "--", f.Path)
	id := record.ObjectID(line)
	return id != f.Old && id != f.New, err
}

// indexInfo is a line for `git update-index --index-info`. An absent entry removes the file from the index.
func indexInfo(file string, e Entry) string {
	if e.ID == "" {
		return fmt.Sprintf("0 %s\t%s\x00", plumbing.ZeroHash, file)
	}
	return fmt.Sprintf("%s %s\t%s\x00", e.Mode, e.ID, file)
}

func editsInTheWay(file string) error {
	return fault.Heldf("%s has uncommitted edits that the new commit would overwrite; commit or stash them", file)
}

// fileState is how a working file stands to the new side of a change.
type fileState int

const (
	different fileState = iota
	written
	// cutShort is absent, or only the start of it, as a full disk leaves a file.
	cutShort
)

func (m fileMover) stateOf(ctx context.Context, f record.FileChange) (fileState, error) {
	id, err := m.repo.StoreWorkingFile(ctx, f.Path)
	if err != nil {
		return different, err
	}
	target, linkErr := os.Readlink(m.repo.Path(f.Path))
	switch {
	case linkErr == nil && BlobID([]byte(target)) == f.New:
		return written, nil
	case id == "" && exists(m.repo.Path(f.Path)):
		return different, nil // It is a directory or another link.
	case id == f.New:
		return written, nil
	case id == "":
		return cutShort, nil
	case !m.resuming || f.New == "" || id == f.Old:
		return different, nil
	}
	var blobs [2][]byte
	err = m.repo.Blobs([]record.ObjectID{id, f.New}, record.MaxSize, func(i int, data []byte) { blobs[i] = data })
	if err != nil {
		return different, err
	}
	working, wanted := blobs[0], blobs[1]
	if len(working) <= record.MaxSize && bytes.HasPrefix(wanted, working) {
		return cutShort, nil
	}
	return different, nil
}
