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
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// ErrMoved means that someone else committed to the branch in the meantime.
var ErrMoved = errors.New("the branch moved while git pdca worked on it; run the command again")

// Advance moves a local branch from its Tip to a commit, and brings along the
// index and files of the checkout that has it. The user's edits are kept: an
// edited file that keep selects stays as it is, and any other edited file that
// the commit changes is a refusal.
//
// The branches in create are made in the same transaction: all move, or none.
//
// The checkout moves before the ref, so a kill in between leaves the new files
// staged, never staged for deletion. Recover finishes the move.
func (r *Repo) Advance(ctx context.Context, b Branch, to Commit, keep func(file string) bool, create ...Branch) error {
	if now, err := r.Resolve(b.Ref); err != nil && !errors.Is(err, ErrNotFound) {
		return err
	} else if now.ID != b.Tip.ID {
		return fault.Heldf("%w", ErrMoved)
	}
	why, _, _ := strings.Cut(to.Message, "\n")
	checkout, err := r.CheckoutOf(ctx, b.Name)
	if err != nil {
		return err
	}
	if checkout == nil {
		return r.moveAndCreate(ctx, b, to.ID, create, why)
	}
	pending := r.pendingMoveFile(b.Ref)
	entry := fmt.Appendf(nil, "%s %s", b.Tip.ID, to.ID)
	for _, c := range create {
		entry = fmt.Appendf(entry, " %s %s", c.Ref, c.Tip.ID)
	}
	if err := atomicfile.WritePrivate(pending, entry); err != nil {
		return err
	}
	if err := checkout.moveFiles(ctx, b.Tip, to, keep); err != nil {
		if fault.KindOf(err) == fault.Held {
			return errors.Join(err, os.Remove(pending))
		}
		return err
	}
	if err := r.moveAndCreate(ctx, b, to.ID, create, why); err != nil {
		return err
	}
	return os.Remove(pending)
}

// Recover finishes an Advance of the branch that was cut short, and returns
// the branch as it is now. The caller holds the lock of the branch's loop.
func (r *Repo) Recover(ctx context.Context, b Branch, keep func(file string) bool) (Branch, error) {
	pending := r.pendingMoveFile(b.Ref)
	data, err := os.ReadFile(pending)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return b, err
	}
	entry := strings.Fields(string(data))
	unfinished := len(entry) >= 2
	if unfinished {
		awaitUnlock(filepath.Join(r.CommonDir, b.Ref))
	}
	if b.Tip, err = r.Resolve(b.Ref); err != nil || !unfinished {
		return b, err
	}
	next, err := r.Resolve(entry[1])
	if b.Tip.ID != record.ObjectID(entry[0]) || errors.Is(err, ErrNotFound) {
		return b, os.Remove(pending)
	} else if err != nil {
		return b, err
	}
	var create []Branch
	for rest := entry[2:]; len(rest) >= 2; rest = rest[2:] {
		create = append(create, Branch{Ref: rest[0], Tip: Commit{ID: record.ObjectID(rest[1])}})
	}
	// A git that outlived the killed run may finish the same move first.
	err = r.Advance(ctx, b, next, keep, create...)
	if now, readErr := r.Resolve(b.Ref); readErr == nil && now.ID == next.ID {
		b.Tip = now
		return b, nil
	}
	return b, err
}

func (r *Repo) pendingMoveFile(ref string) string {
	return filepath.Join(r.StateDir(), "moves", record.NewFields("ref").Add(ref).Digest().Short())
}

// moveFiles is the two-way merge that `git switch` does.
func (r *Repo) moveFiles(ctx context.Context, from, to Commit, keep func(string) bool) error {
	awaitUnlock(filepath.Join(r.GitDir, "index"))
	change, err := r.Diff(from.Tree, to.Tree)
	if err != nil {
		return err
	}
	if err := r.spareIgnored(ctx, change, keep); err != nil {
		return err
	}
	merge := func() error {
		return r.GitWrite(ctx, nil, "read-tree", "-m", "-u", string(cmp.Or(from.Tree, EmptyTree)), string(to.Tree))
	}
	if merge() == nil {
		return nil
	}
	if conflicts, err := r.Git(ctx, "ls-files", "--unmerged"); err != nil {
		return err
	} else if len(conflicts) > 0 {
		return fault.Heldf("this checkout has unresolved conflicts; resolve them, and run this again")
	}
	edits, err := r.Edits(ctx)
	if err != nil {
		return err
	}
	edited := make(map[string]bool, len(edits))
	for _, file := range edits {
		edited[file] = true
	}
	// The merge leaves a file alone when the index already has its new entry.
	var entries []byte
	for _, f := range change {
		if !edited[f.Path] {
			continue
		}
		switch state, err := r.workingState(ctx, f); {
		case err != nil:
			return err
		case state == cutShort:
			// With the old entry and no file, the merge writes it again.
			if err := os.Remove(r.Path(f.Path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			entries = appendIndexInfo(entries, record.FileChange{Path: f.Path, Old: f.New, NewMode: f.OldMode, New: f.Old})
		case state == written || keep(f.Path):
			entries = appendIndexInfo(entries, f)
		default:
			return fault.Heldf("%s has uncommitted edits that the new commit would overwrite; commit or stash them", f.Path)
		}
	}
	if err := r.GitWrite(ctx, entries, "update-index", "-q", "--refresh", "-z", "--index-info"); err != nil {
		return err
	}
	if err := merge(); err != nil {
		return fmt.Errorf("update the checkout in %s: %w", r.Top, err)
	}
	return nil
}

// spareIgnored refuses to add a file over one that git ignores, which the merge
// would overwrite.
func (r *Repo) spareIgnored(ctx context.Context, change record.Change, keep func(string) bool) error {
	for _, f := range change {
		if f.Old != "" || keep(f.Path) {
			continue
		}
		if info, err := os.Lstat(r.Path(f.Path)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		ignored, err := r.Git(ctx, "--literal-pathspecs", "ls-files", "--others", "--ignored", "--exclude-standard", "--", f.Path)
		if err != nil {
			return err
		}
		if len(ignored) == 0 {
			continue
		}
		if state, err := r.workingState(ctx, f); err != nil {
			return err
		} else if state == different {
			return fault.Heldf("%s is ignored here, and the new commit would overwrite it; move it away", f.Path)
		}
	}
	return nil
}

// fileState is how a working file stands to the new side of a change.
type fileState int

const (
	different fileState = iota
	written
	// cutShort is absent, or only the start of it, as a full disk leaves a file.
	cutShort
)

func (r *Repo) workingState(ctx context.Context, f record.FileChange) (fileState, error) {
	id, err := r.StoreWorkingFile(ctx, f.Path)
	if _, statErr := os.Lstat(r.Path(f.Path)); err != nil || id == "" && statErr == nil {
		return different, err
	}
	switch {
	case id == f.New:
		return written, nil
	case id == "":
		return cutShort, nil
	case f.New == "" || id == f.Old:
		return different, nil
	}
	var blobs [2][]byte
	err = r.Blobs([]record.ObjectID{id, f.New}, record.MaxSize, func(i int, data []byte) { blobs[i] = data })
	if err == nil && len(blobs[0]) <= record.MaxSize && bytes.HasPrefix(blobs[1], blobs[0]) {
		return cutShort, nil
	}
	return different, err
}

func appendIndexInfo(entries []byte, f record.FileChange) []byte {
	if f.New == "" {
		return fmt.Appendf(entries, "0 %s\t%s\x00", f.Old, f.Path)
	}
	return fmt.Appendf(entries, "%s %s\t%s\x00", f.NewMode, f.New, f.Path)
}

// awaitUnlock gives another git, such as an editor's, a moment to finish with a file.
func awaitUnlock(file string) {
	for range 200 {
		if _, err := os.Lstat(file + ".lock"); err != nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
