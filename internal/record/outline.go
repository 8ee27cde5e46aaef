package record

import (
	"cmp"
	"slices"
	"strings"
)

// MaxDocumentSize bounds one of a work item's documents.
const MaxDocumentSize = 1 << 20

// Outline is a work item's document as intake read it. It is never stored.
type Outline struct {
	Title    string
	Sections []Section
	// Tasks are all the task boxes, nested ones too, in order.
	Tasks []Task
	// Repos are the "<owner>/<repo>" names that the front matter declares.
	Repos []string
	// Filled says that there is content above the first heading.
	Filled bool
}

// Section is a heading and what stands below it.
type Section struct {
	// Title is as written. Words is its lower-case words, without numbering or
	// notes in brackets, and with "/" where a colon, dash or "and" divides it.
	Title, Words string
	Level, Line  int
	// Filled says that the section or a subsection holds more than placeholders.
	Filled bool
	// None says that it opens with a word such as "None".
	None bool
}

// TaskID is a task's number, such as "3" or "2.1".
type TaskID string

// Task is a list item with a checkbox.
type Task struct {
	// ID is the number that the author wrote. When no task has one, the
	// outermost tasks are counted from 1; other tasks have none.
	ID    TaskID
	Title string
	Line  int
	Done  bool
	// Nested marks a box inside another task.
	Nested bool
	// Ordered says that the task states what it depends on, if only "none".
	Ordered bool
	// DependsOn has its ranges written out.
	DependsOn []TaskID
	// Acceptance and Files are read as a brief's Acceptance and Commit only are.
	Acceptance string
	Files      []string
	// Problem says why one of the three fields above could not be read.
	Problem string
	// Contract is the digest of an outermost box's Contract.
	Contract Digest
}

// Find returns the section that has a required heading, preferring one that
// is filled, or nil.
func (o *Outline) Find(h Heading) *Section {
	return cmp.Or(o.find(h.Spellings), o.find(h.StandIns))
}

func (o *Outline) find(spellings []string) *Section {
	var found, title *Section
	for i := range o.Sections {
		s := &o.Sections[i]
		if !isSpelled(s.Words, spellings) {
			continue
		}
		switch {
		case i == 0 && s.Level == 1:
			title = s
		case found == nil, s.Filled && !found.Filled:
			found = s
		}
	}
	if found != nil || title == nil {
		return found
	}
	// "# Requirements: login" names a document, not a section, but tasks may stand right below such a title.
	if strings.Contains(title.Words, "/") && !strings.HasPrefix(title.Words, "task") {
		return nil
	}
	return title
}

// Heading is a section that a document must have.
type Heading struct {
	Title string
	// Spellings are the Section.Words that mean it.
	Spellings []string
	// StandIns are the Section.Words that serve in a document with no such heading.
	StandIns []string
	// Hint tells the author what belongs in the section.
	Hint string
}

func isSpelled(words string, spellings []string) bool {
	for part := range strings.SplitSeq(words, "/") {
		// "Requirement 3" is one of the requirements.
		if slices.Contains(spellings, strings.TrimRight(part, " 0123456789")) {
			return true
		}
	}
	return false
}
