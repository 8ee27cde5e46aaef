package diff

import (
	"cmp"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/replay/lines"
)

const (
	// MaxFileSize is the most bytes of a file whose lines are shown.
	MaxFileSize = 8 << 20
	// maxFileLines bounds the length of such a file, and maxShown the changed lines of a whole change.
	maxFileLines = 500_000
	maxShown     = 200_000
)

// Contents has files by their blob ids. A file that is absent counts as too large.
type Contents map[record.ObjectID]string

// Blobs lists the blobs that Compare needs for a change, each once.
func Blobs(change record.Change) []record.ObjectID {
	var ids []record.ObjectID
	for _, f := range change {
		if f.Old != "" && f.OldMode != record.ModeSubmodule {
			ids = append(ids, f.Old)
		}
		if f.New != "" && f.NewMode != record.ModeSubmodule {
			ids = append(ids, f.New)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// of returns one side of a file as text. A submodule reads as git shows it.
func (c Contents) of(id record.ObjectID, mode record.Mode) (content string, found bool) {
	if mode == record.ModeSubmodule {
		return "Subproject commit " + string(id) + "\n", true
	}
	content, found = c[id]
	return content, found || id == ""
}

// Compare returns the files of a change in its order, a renamed one once. The answer depends on the bytes alone:
// no attribute or setting of git's has a say in it. Its work is bounded, and the smallest files are served first.
func Compare(change record.Change, contents Contents) []File {
	files := withRenames(change, contents)
	bySize := make([]*File, len(files))
	for i := range files {
		bySize[i] = &files[i]
	}
	size := func(f *File) int { return len(contents[f.Old]) + len(contents[f.New]) }
	slices.SortStableFunc(bySize, func(a, b *File) int { return cmp.Compare(size(a), size(b)) })
	room := maxShown
	for _, f := range bySize {
		f.compare(contents, room)
		if f.Omitted == "" {
			room -= f.Added + f.Removed
		}
	}
	return files
}

// compare fills in what a change does to the file's lines. It leaves out the hunks if more than room lines changed.
func (f *File) compare(contents Contents, room int) {
	if f.Old == f.New {
		return
	}
	before, hasBefore := contents.of(f.Old, f.OldMode)
	after, hasAfter := contents.of(f.New, f.NewMode)
	switch {
	case !hasBefore || !hasAfter:
		f.Omitted = TooLarge
		return
	case before == "" && after == "":
		return
	case IsBinary(before, after):
		f.Omitted = Binary
		return
	case max(len(before), len(after)) > MaxFileSize:
		f.Omitted = TooLarge
		return
	}
	c := comparison{path: f.Path, old: newText(before), new: newText(after)}
	f.OldLines, f.NewLines = len(c.old.lines), len(c.new.lines)
	if max(f.OldLines, f.NewLines) > maxFileLines {
		f.Omitted = TooLarge
		return
	}
	// Both sides go by one usual line end, so that a change of line ends shows.
	f.CRLF = c.old.crlf || before == "" && c.new.crlf
	c.old.crlf, c.new.crlf = f.CRLF, f.CRLF

	edits := c.settle(lines.Edits(c.old.lines, c.new.lines))
	for _, e := range edits {
		f.Removed += e.OldEnd - e.OldStart
		f.Added += e.NewEnd - e.NewStart
		f.Invisible = f.Invisible || c.new.hasHidden(e.NewStart, e.NewEnd)
	}
	if f.Added+f.Removed > room {
		f.Omitted = TooLarge
		return
	}
	f.Hunks = c.hunks(edits)
}
