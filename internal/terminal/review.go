// Package terminal shows a sheet to the person at a terminal, and takes their answer.
// It reads no repository and signs nothing.
//
// A page lays the sheet out as rows. The screen scrolls over those rows, and the plain version prints them.
package terminal

import (
	"io"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// Review is one sheet to show, and what is needed around it.
type Review struct {
	Sheet *sheet.Sheet
	// Answer is what the person has typed before. Its Content is the sheet's.
	Answer sheet.Answer
	// Turn is the loop's place in a queue, such as "2 of 5". It is empty outside one.
	Turn string
	// DiffCommand shows the same change in the person's own pager.
	DiffCommand string
	// Lines returns every line of a file as the change leaves it.
	Lines func(sheet.File) ([]diff.Line, error)
	// Keep stores the unsigned answer. It is called after each edit, so that not even a kill loses one.
	Keep func(sheet.Answer) error

	In     io.Reader
	Out    io.Writer
	Colour bool
}

// Exit is how a person left a review.
type Exit int

// The ways to leave a review.
const (
	// Stop ends the review, and the queue that it is in.
	Stop Exit = iota
	// Skip leaves this loop for later, and goes on with the queue.
	Skip
	// Sign asks for the answer to be signed. It is the only exit whose answer can have a decision.
	Sign
)
