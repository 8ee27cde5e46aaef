// Package sheet is all that a person is shown before they decide on a loop. The
// terminal, the browser and the report draw the same Sheet, and add no fact to it.
package sheet

import (
	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Sheet is one loop at one content. Its JSON is for our own pages, and no contract.
type Sheet struct {
	Loop   record.LoopID `json:"loop"`
	Title  string        `json:"title"`
	Branch string        `json:"branch"`
	Target string        `json:"target"`
	// Content is load.View.Shown, which names exactly what is shown.
	// A decision is signed only while the loop still has it.
	Content record.Seal `json:"content"`
	// Obstacle says why the loop cannot be accepted as it stands. It is empty if it can.
	Obstacle string `json:"obstacle,omitempty"`
	// Notes are what else the person should know, such as a loop underneath that has not landed.
	Notes []string `json:"notes,omitempty"`

	// Asked has the whole brief, or a work item's documents.
	Asked []Section `json:"asked"`
	// Earlier is the last decision on other content of this loop, if there is one.
	Earlier *Earlier `json:"earlier,omitempty"`

	// Proven and Unproven are sentences in plain text.
	Proven   []string         `json:"proven,omitempty"`
	Unproven []string         `json:"unproven,omitempty"`
	Gates    []Gate           `json:"gates,omitempty"`
	Findings []record.Finding `json:"findings,omitempty"`

	// Files are in the order in which to read them.
	Files []File `json:"files"`
}

// Section is a field of the brief, or a document. Its text is Markdown as its author typed it.
type Section struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// Earlier is a decision on content that the loop no longer has, and what has happened since.
type Earlier struct {
	record.Note
	Token    record.Token     `json:"decision"`
	Comments []EarlierComment `json:"comments,omitempty"`
	// Since has only what differs from that content, leaving out what the target did in between.
	Since []File `json:"since"`
	// Unknown says why Since could not be worked out. Then an empty Since does not mean that nothing changed.
	Unknown string `json:"unknown,omitempty"`
}

// EarlierComment is a comment, and what became of its line.
type EarlierComment struct {
	record.Comment
	Changed bool `json:"changed"`
	// Now is where the line is today, or what replaced it. It is zero if the file is gone.
	Now record.Location `json:"now,omitzero"`
}

// Gate is what one gate ran and said.
type Gate struct {
	ID       record.GateID `json:"id"`
	Command  string        `json:"command,omitempty"`
	Result   record.Result `json:"result"`
	Evidence string        `json:"evidence,omitempty"`
	// Advisory says that the result does not stop the loop, so that there is nothing to waive.
	Advisory bool `json:"advisory,omitempty"`
	// Output is the end of what a gate printed, if it did not pass.
	Output string `json:"output,omitempty"`
	// Waived says who let it through although it is red, and why.
	Waived *record.Note `json:"waived,omitempty"`
}

// File is a file's diff, and what is known about it.
type File struct {
	diff.File
	// Why says in a few words what puts the file early, such as "2 open findings".
	Why string `json:"why,omitempty"`
	// Folded says why its lines are shown only on request, such as "lock file".
	Folded string `json:"folded,omitempty"`
	Marks  []Mark `json:"marks,omitempty"`
}

// MarkKind says what a mark in the margin means.
type MarkKind string

// The kinds of mark.
const (
	// Finding is the place of one of the sheet's findings.
	Finding MarkKind = "finding"
	// Uncovered lines were run by no test.
	Uncovered MarkKind = "uncovered"
	// Untested lines can be undone without a test failing.
	Untested MarkKind = "untested"
)

// Mark stands beside lines of a file as the change leaves it. With no lines it is about the whole file.
type Mark struct {
	Kind    MarkKind         `json:"kind"`
	First   int              `json:"first,omitempty"`
	Last    int              `json:"last,omitempty"`
	Finding record.FindingID `json:"finding,omitempty"`
}
