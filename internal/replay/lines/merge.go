package lines

import (
	"bytes"
	"slices"
)

// Merge makes both sides' edits of a text. They conflict, and clean is false,
// where they differ and no unchanged line lies between them.
func Merge(ancestor, ours, theirs []byte) (merged []byte, clean bool) {
	merged, clean = MergeMarked(ancestor, ours, theirs, "", "")
	if !clean {
		return nil, false
	}
	return merged, true
}

// MergeMarked is Merge that goes on past a conflict, and leaves both sides of it between git's markers.
func MergeMarked(ancestor, ours, theirs []byte, ourName, theirName string) (merged []byte, clean bool) {
	old := split(ancestor)
	clean = true
	a, b := newEdits(old, split(ours)), newEdits(old, split(theirs))
	done := 0
	for len(a.hunks)+len(b.hunks) > 0 {
		start := min(a.next(len(old)), b.next(len(old)))
		ourStart, theirStart := start+a.shift, start+b.shift
		end, weEdit, theyEdit := start, false, false
		for a.reaches(end) || b.reaches(end) {
			if a.reaches(end) {
				end, weEdit = max(end, a.take()), true
			} else {
				end, theyEdit = max(end, b.take()), true
			}
		}
		edited, theirText := a.text[ourStart:end+a.shift], b.text[theirStart:end+b.shift]
		if !weEdit {
			edited = theirText
		}
		merged, done = old[done:start].appendTo(merged), end
		if !theyEdit || slices.Equal(edited, theirText) {
			merged = edited.appendTo(merged)
			continue
		}
		clean = false
		merged = edited.appendTo(appendLine(merged, "<<<<<<< "+ourName))
		merged = theirText.appendTo(appendLine(merged, "======="))
		merged = appendLine(merged, ">>>>>>> "+theirName)
	}
	return old[done:].appendTo(merged), clean
}

// appendLine adds a line of its own, even after a last line that has no line feed.
func appendLine(data []byte, line string) []byte {
	if len(data) > 0 && data[len(data)-1] != '\n' {
		data = append(data, '\n')
	}
	return append(append(data, line...), '\n')
}

// edits are one side's hunks that a merge has yet to take.
type edits struct {
	text  text
	hunks []hunk
	// shift is how far the hunks taken so far have moved the lines after them.
	shift int
}

func newEdits(old, edited text) *edits { return &edits{text: edited, hunks: diff(old, edited)} }

// next returns the old line where the next hunk starts, or end if there is none.
func (e *edits) next(end int) int {
	if len(e.hunks) == 0 {
		return end
	}
	return e.hunks[0].old.start
}

// reaches reports whether the next hunk overlaps or touches the old lines before end.
func (e *edits) reaches(end int) bool { return len(e.hunks) > 0 && e.hunks[0].old.start <= end }

// take moves past the next hunk, and returns the old line where it ends.
func (e *edits) take() int {
	h := e.hunks[0]
	e.hunks, e.shift = e.hunks[1:], h.new.end-h.old.end
	return h.old.end
}

// IsText reports whether git would merge the data by lines.
func IsText(data []byte) bool { return bytes.IndexByte(data[:min(len(data), 8000)], 0) < 0 }

// Similarity is the share of the longer file that the other has too, in any
// order, from 0 to 1. Long lines count in pieces, so that it suits any file.
func Similarity(a, b []byte) float64 {
	unmatched := make(map[string]int)
	eachPiece(a, func(piece []byte) { unmatched[string(piece)]++ })
	common := 0
	eachPiece(b, func(piece []byte) {
		if unmatched[string(piece)] > 0 {
			unmatched[string(piece)]--
			common += len(piece)
		}
	})
	return float64(common) / float64(max(len(a), len(b), 1))
}

func eachPiece(data []byte, visit func([]byte)) {
	for line := range bytes.Lines(data) {
		for piece := range slices.Chunk(line, 64) {
			visit(piece)
		}
	}
}
