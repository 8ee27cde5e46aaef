package record

import (
	"errors"
	"time"
)

// DirAct holds the Act log in the ledger. specs/act-log-v1.md is the contract.
const DirAct = "act"

// ActKind says what an entry of the Act log records.
type ActKind string

// The kinds of entry.
const (
	// ActReview says that a person has looked at the signals.
	ActReview ActKind = "review"
	// ActChange is a change to the process, made against a signal. It is a review too.
	ActChange ActKind = "change"
	// ActTriage holds comments that outside reviewers left on a pull request.
	ActTriage ActKind = "triage"
)

// SignalID names something that recurs across loops, such as "gate-fail:lint".
type SignalID string

// ActEntry is one entry of the Act log.
type ActEntry struct {
	Header
	Kind ActKind   `json:"kind"`
	By   string    `json:"by"`
	At   time.Time `json:"at"`
	// Landed counts the loops that had landed, for a review or a change.
	Landed int `json:"landed,omitempty"`

	Signal SignalID `json:"signal,omitempty"`
	// Example is the signal's text, by which a finding is known again.
	Example string `json:"example,omitempty"`
	Change  string `json:"change,omitempty"`
	// Begun lists the loops that had begun before this entry, although their start times are not earlier.
	Begun []LoopID `json:"begun,omitempty"`

	PR int `json:"pr,omitempty"`
	// Loop is the pull request's, or "pr-<n>/change" if it has none.
	Loop LoopID `json:"loop,omitempty"`
	// Opened is when the pull request was opened.
	Opened   time.Time        `json:"opened,omitzero"`
	Comments []OutsideComment `json:"comments,omitempty"`
}

// CommentClass says what an outside comment is about.
type CommentClass string

// The classes.
const (
	ClassBug        CommentClass = "bug"
	ClassTestGap    CommentClass = "test-gap"
	ClassConvention CommentClass = "convention"
	ClassOther      CommentClass = "other"
	// ClassNoise is praise, a nit or a notice. It is never signal.
	ClassNoise CommentClass = "noise"
)

// OutsideComment is what a reviewer on GitHub wrote.
type OutsideComment struct {
	URL   string       `json:"url"`
	By    string       `json:"by"`
	Class CommentClass `json:"class"`
	Text  string       `json:"text"`
}

// Validate implements Record.
func (e *ActEntry) Validate() error {
	if e.Kind == ActChange && (e.Signal == "" || e.Change == "") {
		return errors.New("a change names no signal, or says nothing")
	}
	return oneOf("kind", e.Kind, ActReview, ActChange, ActTriage)
}
