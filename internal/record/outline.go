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
	// Tasks are all the boxes, and the headings that are tasks, in order.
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

// TaskRole says what a plan makes of a Task.
type TaskRole int

const (
	// TaskPlanned gets a loop of its own.
	TaskPlanned TaskRole = iota
	// TaskStep is built with its Parent.
	TaskStep
	// TaskGroup is only a title over tasks, which are planned in its place.
	TaskGroup
	// TaskChecklist is something to confirm. No loop builds it.
	TaskChecklist
)

// Task is a list item with a checkbox, or a heading that stands for one.
type Task struct {
	// ID is the number that the author wrote, and no other Task has it. A planned
	// task that has none of its own is given one; any other may have none.
	ID    TaskID
	Title string
	Line  int
	Done  bool
	Role  TaskRole
	// Parent is the Line of the task or group above that it belongs to, or 0.
	Parent int
	// Optional says that the work item need not wait for it.
	Optional bool
	// Placeholder says that its title is still a template's.
	Placeholder bool
	// Ordered says that DependsOn is all that it waits for. Otherwise it waits for the tasks above it too.
	Ordered bool
	// DependsOn has its ranges written out.
	DependsOn []TaskID
	// Acceptance and Files are read as a brief's Acceptance and Commit only are.
	Acceptance string
	Files      []string
	// Problem says why one of the three fields above could not be read.
	Problem string
	// Contract is the digest of its Contract, if it has an ID.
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
