package replay

import (
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/replay/lines"
)

// The words that Carry puts into files.
const (
	earlierSide = "the change, as it was decided on"
	baseSide    = "the target"
	droppedLine = "(the change no longer edits this file, and this clone lacks the edit that was decided on)\n"
)

// Carried is an earlier change laid over today's base, to be compared with today's head.
type Carried struct {
	// Files has what it puts at each path of the base. The zero Entry removes one.
	Files map[string]Entry
	// Made has the blobs among them that the repository may lack.
	Made map[record.ObjectID][]byte
	// Conflicts are the files that the base changed in the same place. A text has both sides, between markers.
	Conflicts []string
	// Lost are the files whose earlier content cannot be read. They are left as the base has them.
	Lost []string
}

// Carry replays earlier on base for a person to read, and never for a verdict: unlike
// Gives, it reads any blob that the clone has, and goes on where it cannot replay a file.
// A file in Conflicts or Lost always differs from the head's, so no comparison passes over it.
//
//	old base ──earlier──▶ what was judged
//	   │                       ┊
//	   ▼                       ▼
//	 base ─────────────────▶ Carried ──what is new──▶ head
//
// now is the change from base to the head. versions lists the blobs that a file has been on
// the way to the head, newest first: after a rebase, a lost blob is rebuilt from one of them.
func Carry(
	earlier, now record.Change, base Base, versions func(path string) ([]record.ObjectID, error),
) (*Carried, error) {
	c := carrier{replay: newReplay(earlier, now, base), versions: versions}
	c.Files, c.Made = map[string]Entry{}, map[record.ObjectID][]byte{}
	// Additions come last, because a deletion may turn out to be a rename to one.
	for _, additions := range []bool{false, true} {
		for _, f := range earlier {
			if (f.Old == "") != additions || c.explained[f.Path] {
				continue
			}
			if err := c.carryFile(f); err != nil {
				return nil, err
			}
		}
	}
	if err := c.makeRoom(); err != nil {
		return nil, err
	}
	slices.Sort(c.Conflicts)
	slices.Sort(c.Lost)
	return &c.Carried, nil
}

type carrier struct {
	*replay
	Carried
	versions func(path string) ([]record.ObjectID, error)
}

// threeWay is a file as it was, as the earlier change left it, and as the base has it, with its path in the result.
type threeWay struct {
	path              string
	old, ours, theirs Entry
}

func (c *carrier) carryFile(f record.FileChange) error {
	theirs, _, err := c.file(f.Path)
	if err != nil {
		return err
	}
	file := threeWay{path: f.Path, old: before(f), ours: after(f), theirs: theirs}
	if file.old.exists() && theirs != file.old {
		// A rename that cannot be followed is a conflict.
		if err := c.followRename(f, &file); err != nil && !errors.Is(err, errDiffers) {
			return err
		}
	}
	base, head, err := c.file(file.path)
	if err != nil {
		return err
	}
	c.explained[file.path] = true
	merged, clean, err := c.mergeFile(file, head)
	switch {
	case errors.Is(err, errDiffers):
		return c.lose(file.path, base, head)
	case err != nil:
		return err
	case !clean:
		c.Conflicts = append(c.Conflicts, file.path)
	}
	if merged.exists() || base.exists() {
		c.Files[file.path] = merged
	}
	return nil
}

// followRename moves a file to where the base, or else the earlier change, renamed it.
func (c *carrier) followRename(f record.FileChange, file *threeWay) error {
	if !file.theirs.exists() {
		at, theirs, err := c.renamedOnBase(f)
		if err != nil {
			return err
		}
		if !theirs.exists() {
			return nil
		}
		file.path, file.theirs = at, theirs
	}
	if file.ours.exists() {
		return nil
	}
	moved, err := c.rename(candidate{file.old, f.Path}, deleted(c.earlier), added(c.earlier))
	if err != nil {
		return err
	}
	if moved.exists() && !c.explained[moved.path] {
		c.Files[file.path] = Entry{}
		file.path, file.ours = moved.path, moved.Entry
	}
	return nil
}

// mergeFile returns a file with both edits. It is errDiffers if a blob that it needs cannot be had.
func (c *carrier) mergeFile(f threeWay, head Entry) (_ Entry, clean bool, err error) {
	merged, clean := pick(f.old, f.ours, f.theirs)
	if !clean {
		merged, clean, err = c.mergeText(f)
		if err != nil {
			return Entry{}, false, err
		}
	}
	if !clean && (!merged.exists() || merged == head) {
		// There are no lines to mark, so it is the side that the head did not take.
		merged = f.theirs
		if head == f.theirs {
			merged = f.ours
		}
	}
	if merged == f.ours && merged.ID != head.ID && merged.exists() && merged.Mode != record.ModeSubmodule {
		_, found, err := c.base.Blob(merged.ID, 0)
		if err != nil {
			return Entry{}, false, err
		}
		if !found && c.Made[merged.ID] == nil {
			return Entry{}, false, errDiffers
		}
	}
	return merged, clean, nil
}

// mergeText merges a file by lines. It returns the zero Entry if it is no text on both sides.
func (c *carrier) mergeText(f threeWay) (_ Entry, clean bool, err error) {
	if !f.ours.isRegular() || !f.theirs.isRegular() || f.old.exists() && !f.old.isRegular() {
		return Entry{}, false, nil
	}
	mode, modesAgree := pick(f.old.Mode, f.ours.Mode, f.theirs.Mode)
	if id, ok := pick(f.old.ID, f.ours.ID, f.theirs.ID); ok && id == f.theirs.ID {
		return Entry{mode, id}, modesAgree, nil
	}
	c.known[""] = nil // Two additions are edits of an empty file.
	if err := c.restore(f); err != nil {
		return Entry{}, false, err
	}
	texts, err := c.read(f.old.ID, f.ours.ID, f.theirs.ID)
	if err != nil {
		return Entry{}, false, err
	}
	if f.old.ID == f.theirs.ID {
		return c.store(mode, texts[1]), modesAgree, nil
	}
	if !lines.IsText(texts[0]) || !lines.IsText(texts[1]) || !lines.IsText(texts[2]) {
		return Entry{}, false, nil
	}
	text, clean := lines.MergeMarked(texts[0], texts[1], texts[2], earlierSide, baseSide)
	return c.store(mode, text), clean && modesAgree, nil
}

// restore rebuilds the earlier change's blob if the clone lacks it. Its rebased commit has it, merged with the base's.
func (c *carrier) restore(f threeWay) error {
	if _, err := c.read(f.ours.ID); !errors.Is(err, errDiffers) {
		return err
	}
	versions, err := c.versions(f.path)
	if err != nil {
		return err
	}
	for _, id := range versions[:min(len(versions), recentVersions)] {
		if id == f.theirs.ID {
			break
		}
		found, err := c.rebuild(f.old.ID, f.ours.ID, f.theirs.ID, Entry{record.ModeFile, id})
		if err != nil {
			return err
		}
		if found {
			return nil
		}
	}
	return errDiffers
}

// lose leaves a file as the base has it, so that all of today's change to it shows. If there is none, a line says so.
func (c *carrier) lose(path string, base, head Entry) error {
	c.Lost = append(c.Lost, path)
	if base != head {
		return nil
	}
	var text []byte
	if base.isRegular() {
		data, _, err := c.base.Blob(base.ID, maxFileSize)
		if err != nil {
			return err
		}
		text = data
	}
	c.Files[path] = c.store(record.ModeFile, append([]byte(droppedLine), text...))
	return nil
}

// makeRoom removes each file of the base that stands where a carried file needs a directory.
func (c *carrier) makeRoom() error {
	for _, file := range slices.Sorted(maps.Keys(c.Files)) {
		for dir := path.Dir(file); dir != "." && dir != "/" && c.Files[file].exists(); dir = path.Dir(dir) {
			inTheWay, _, err := c.file(dir)
			if err != nil {
				return err
			}
			if _, carried := c.Files[dir]; inTheWay.exists() && !carried {
				c.Files[dir], c.Conflicts = Entry{}, append(c.Conflicts, dir)
			}
		}
	}
	return nil
}

func (c *carrier) store(mode record.Mode, text []byte) Entry {
	id := blobID(text)
	c.Made[id] = append([]byte{}, text...)
	return Entry{mode, id}
}
