// Package diff holds the difference between two trees as a person reads it:
// files, their hunks, and the words that changed within a line. It runs nothing.
package diff

import "github.com/git-pdca/gh-pdca/internal/record"

// File is what a change does to one file.
type File struct {
	// FileChange has the file's path now. For a removed file that is the path that it had.
	record.FileChange
	// OldPath is set for a file that was renamed.
	OldPath string `json:"old_path,omitempty"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// OldLines and NewLines are the lengths of its two versions, if they are text.
	OldLines int `json:"old_lines,omitempty"`
	NewLines int `json:"new_lines,omitempty"`
	// CRLF says that the file's lines end in CRLF. Only a line that ends otherwise than the file's shows its end.
	CRLF bool `json:"crlf,omitempty"`
	// Invisible says that an added line has a character that would be invisible, or would reorder it.
	Invisible bool `json:"invisible,omitempty"`
	// Omitted says why there are no hunks although the content differs.
	Omitted Omission `json:"omitted,omitempty"`
	Hunks   []Hunk   `json:"hunks,omitempty"`
}

// Omission is a reason for showing none of a file's lines.
type Omission string

// The reasons for an omission.
const (
	Binary   Omission = "binary"
	TooLarge Omission = "too-large"
)

// Hunk is a run of changed lines, with some unchanged ones around it.
type Hunk struct {
	// Heading is the function or section that the hunk is in, if that can be told. It is safe to show.
	Heading string `json:"heading,omitempty"`
	Lines   []Line `json:"lines"`
}

// Op is what a change does to a line.
type Op string

// The things that can happen to a line.
const (
	Keep   Op = ""
	Add    Op = "+"
	Remove Op = "-"
)

// Line is one line of a hunk.
type Line struct {
	Op Op `json:"op,omitempty"`
	// Old and New are its numbers on each side, from 1. One is zero if the line is not there.
	Old int `json:"old,omitempty"`
	New int `json:"new,omitempty"`
	// Spans spell the line without its line feed. An empty line has none.
	Spans []Span `json:"spans,omitempty"`
	// Unterminated marks a last line that has no line feed.
	Unterminated bool `json:"unterminated,omitempty"`
}

// Span is a part of a line. Its text is safe to show: the only control character in it is the tab.
type Span struct {
	Text string `json:"text"`
	// Changed marks words that differ from the line that this one replaces, or is replaced by.
	Changed bool `json:"changed,omitempty"`
	// Escape marks a stand-in, such as <U+202E>, for a character that would be invisible or would reorder the line.
	// An unusual line end has one too, and so has the middle of a very long stretch that did not change.
	Escape bool `json:"escape,omitempty"`
}
