package diff

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/replay/lines"
)

// A Place is the lines of a file from the index Start up to End. An empty one lies between two lines.
type Place struct{ Start, End int }

// A Trail leads from the lines of one version of a file to those of another.
type Trail struct {
	from, to []string
	edits    []lines.Edit
}

// NewTrail compares two versions of a file.
func NewTrail(from, to string) Trail {
	c := comparison{old: newText(from), new: newText(to)}
	return Trail{from: c.old.lines, to: c.new.lines, edits: c.settle(lines.Edits(c.old.lines, c.new.lines))}
}

// Follow returns where a place is in the other version, or what replaced it, and whether it was changed.
// An empty place is changed by any edit that touches it.
func (t Trail) Follow(p Place) (now Place, changed bool) {
	now = p
	for _, e := range t.edits {
		meets := e.OldStart < p.End && p.Start < e.OldEnd ||
			p.Start == p.End && e.OldStart <= p.Start && p.Start <= e.OldEnd
		shift := e.NewEnd - e.OldEnd
		switch {
		case meets && p.End == p.Start+1:
			return t.replacement(e, p.Start), true
		case meets:
			if !changed && e.OldStart <= p.Start {
				now.Start = e.NewStart
			}
			now.End, changed = max(p.End, e.OldEnd)+shift, true
		case e.OldEnd <= p.Start:
			now = Place{p.Start + shift, p.End + shift}
		}
	}
	return now, changed
}

// replacement returns the counterpart of a line that an edit removes, or else all that the edit adds.
func (t Trail) replacement(e lines.Edit, line int) Place {
	removed, added := t.from[e.OldStart:e.OldEnd], t.to[e.NewStart:e.NewEnd]
	pairs := counterparts(removed, added)
	i := slices.IndexFunc(pairs, func(p pair) bool { return p.removed == line-e.OldStart })
	if i < 0 {
		return Place{e.NewStart, e.NewEnd}
	}
	at := e.NewStart + pairs[i].added
	return Place{at, at + 1}
}

// Line returns the number of a place's first line in the other version. A place after its end gets the last line.
func (t Trail) Line(p Place) int { return min(p.Start+1, len(t.to)) }

// Split returns a file's lines, each with its line end.
func Split(content string) []string { return slices.Collect(strings.Lines(content)) }
