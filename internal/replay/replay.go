// Package replay says whether a change is an earlier one, replayed on another
// base: byte for byte what a three-way merge gives, with no conflict.
//
//	old base ──earlier──▶ what was judged
//	   │                       ┊
//	   ▼                       ▼
//	 base ───────now───────▶ head
//
// The merge is our own, so no version or setting of git changes the answer, and
// for each earlier change and base at most one head passes. After a rebase, the
// files that were judged are in no commit. So they are never read, even by a
// clone that has them: they are rebuilt by taking the base's edits back out of
// the head, and count only if they have the ids that the earlier change names.
package replay

import (
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Entry is a file in a tree. The zero Entry is an absent one.
type Entry struct {
	Mode record.Mode
	ID   record.ObjectID
}

func before(f record.FileChange) Entry { return Entry{f.OldMode, f.Old} }
func after(f record.FileChange) Entry  { return Entry{f.NewMode, f.New} }

func (e Entry) exists() bool    { return e.ID != "" }
func (e Entry) isRegular() bool { return e.Mode == record.ModeFile || e.Mode == "100755" }

// Base is the commit that the change at hand is built on.
type Base interface {
	// File returns the base's file at a path. A directory counts as absent.
	File(path string) (Entry, error)
	// Blob returns a blob of the repository, or more than limit bytes of it. One that it lacks is not an error.
	Blob(id record.ObjectID, limit int) (data []byte, found bool, err error)
	// SinceRemoval returns what changed between the last commit that had a file and the base, which lacks it.
	// It is empty if no commit had the file.
	SinceRemoval(path string) (record.Change, error)
}

// errDiffers ends a replay that conflicts, gives other content, or cannot be followed within the bounds.
var errDiffers = errors.New("not a replay")

// Gives reports whether replaying earlier on base gives exactly now, which is
// the change from base to a head. Neither change holds records. The caller must
// have checked earlier against the digest that was judged. Equal changes need no read.
func Gives(earlier, now record.Change, base Base) (bool, error) {
	if slices.Equal(earlier, now) {
		return true, nil
	}
	err := newReplay(earlier, now, base).run()
	if errors.Is(err, errDiffers) {
		return false, nil
	}
	return err == nil, err
}

// A replay checks the head against an earlier change, one file at a time.
type replay struct {
	blobs
	earlier record.Change
	now     map[string]record.FileChange
	// explained has the paths at which the head is known to be right.
	explained map[string]bool
}

func newReplay(earlier, now record.Change, base Base) *replay {
	r := &replay{
		blobs: newBlobs(base), earlier: earlier,
		now: make(map[string]record.FileChange, len(now)), explained: make(map[string]bool, len(now)),
	}
	for _, f := range now {
		r.now[f.Path] = f
	}
	return r
}

func (r *replay) run() error {
	if r.differsOnSameBase() {
		return errDiffers
	}
	// Additions come last, because a deletion may turn out to be a rename to one.
	var additions record.Change
	for _, f := range r.earlier {
		if f.Old == "" {
			additions = append(additions, f)
			continue
		}
		if err := r.replayFile(f); err != nil {
			return err
		}
	}
	for _, f := range additions {
		if err := r.replayAddition(f); err != nil {
			return err
		}
	}
	for path := range r.now {
		if !r.explained[path] {
			return errDiffers
		}
	}
	return nil
}

// differsOnSameBase spots the usual difference, a further edit of a file that the base left alone, with no read.
func (r *replay) differsOnSameBase() bool {
	return slices.ContainsFunc(r.earlier, func(f record.FileChange) bool {
		now, changed := r.now[f.Path]
		return changed && f.Old != "" && before(now) == before(f) && after(now) != after(f)
	})
}

// file returns what the base and the head have at a path.
func (r *replay) file(path string) (base, head Entry, err error) {
	if f, changed := r.now[path]; changed {
		return before(f), after(f), nil
	}
	base, err = r.base.File(path)
	return base, base, err
}

// replayFile replays the edit or the deletion of a file.
func (r *replay) replayFile(f record.FileChange) error {
	theirs, _, err := r.file(f.Path)
	if err != nil {
		return err
	}
	if theirs == before(f) {
		return r.expect(f.Path, after(f))
	}
	at := f.Path
	if !theirs.exists() {
		if at, theirs, err = r.renamedOnBase(f); err != nil {
			return err
		}
	}
	switch {
	case f.New == "":
		return r.replayDeletion(f, at, theirs)
	case !theirs.exists():
		return errDiffers
	}
	return r.expectMerge(at, before(f), after(f), theirs)
}

// replayDeletion replays the deletion of a file that the base has since edited, moved to at, or deleted.
// Only two deletions agree, unless the earlier change really renamed the file.
func (r *replay) replayDeletion(f record.FileChange, at string, theirs Entry) error {
	moved, err := r.renamedByChange(f, theirs)
	if err != nil {
		return err
	}
	switch {
	case moved == nil && !theirs.exists():
		return nil
	case moved == nil || !theirs.exists():
		return errDiffers
	case moved.Path == at:
		return r.expectMerge(at, before(f), after(*moved), theirs)
	}
	inTheWay, _, err := r.file(moved.Path)
	if err != nil {
		return err
	}
	if at != f.Path || inTheWay.exists() {
		return errDiffers
	}
	if err := r.expect(f.Path, Entry{}); err != nil {
		return err
	}
	return r.expectMerge(moved.Path, before(f), after(*moved), theirs)
}

func (r *replay) replayAddition(f record.FileChange) error {
	if r.explained[f.Path] {
		return nil
	}
	theirs, _, err := r.file(f.Path)
	if err != nil {
		return err
	}
	if theirs.exists() && theirs != after(f) {
		return errDiffers
	}
	return r.expect(f.Path, after(f))
}

// expect checks the head's file at a path. Two files that end up at one path conflict.
func (r *replay) expect(path string, want Entry) error {
	_, head, err := r.file(path)
	if err != nil {
		return err
	}
	if head != want || r.explained[path] {
		return errDiffers
	}
	r.explained[path] = true
	return nil
}

// expectMerge checks that the head's file at a path is the merge of two edits of old.
func (r *replay) expectMerge(path string, old, ours, theirs Entry) error {
	if merged, ok := pick(old, ours, theirs); ok {
		return r.expect(path, merged)
	}
	mode, ok := pick(old.Mode, ours.Mode, theirs.Mode)
	if !ok || !old.isRegular() || !ours.isRegular() || !theirs.isRegular() {
		return errDiffers
	}
	if id, ok := pick(old.ID, ours.ID, theirs.ID); ok {
		return r.expect(path, Entry{mode, id})
	}
	_, head, err := r.file(path)
	if err != nil {
		return err
	}
	id, err := r.merge(old.ID, ours.ID, theirs.ID, head)
	if err != nil {
		return err
	}
	return r.expect(path, Entry{mode, id})
}

// pick merges a value that at most one side changed, or both in the same way.
func pick[T comparable](old, ours, theirs T) (merged T, ok bool) {
	if ours == old {
		return theirs, true
	}
	return ours, theirs == old || theirs == ours
}
