package intake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// entry is a box, or a heading that is a task, with its place in the document.
type entry struct {
	record.Task
	// It stands on lines[from:to], with its steps.
	from, to int
	// parent is the entry that it is a step of, or nil.
	parent *entry
	// section is the heading above it, or nil.
	section *line
	// written is the number that the author gave it. ID differs if an earlier task has that number.
	written record.TaskID

	isHeading, hasBox bool
	// parallel says that it is marked "[P]" or "(P)".
	parallel bool
	// afterAll says that it depends on "all", or on a phase.
	afterAll bool
}

// taskFile is a document's tasks.
type taskFile struct {
	lines   []line
	entries []*entry
	// hidden are the boxes in a fence, a quotation or a comment, or in the middle of a line.
	hidden []*entry
	// hasWavePlan says that the tasks are headings, and that a table gives their order.
	hasWavePlan bool
	// notes name each place where a plan differs from what the author may expect.
	notes []record.PlanFault
}

// findTasks finds a document's tasks, and gives each its role and its id.
func findTasks(lines []line) *taskFile {
	f := &taskFile{lines: lines}
	f.findBoxes()
	f.findHeadings()
	f.nest()
	f.findChecklists()
	f.number()
	return f
}

// readTasks is findTasks, and reads each task's details too. One whose details cannot be read has a Problem.
func readTasks(lines []line) *taskFile {
	f := findTasks(lines)
	f.readOrder()
	for i, e := range f.entries {
		if e.isHeading || e.Problem != "" {
			continue
		}
		if err := readTaskDetails(&e.Task, f.ownLines(i)); err != nil {
			e.Problem = err.Error()
		}
	}
	return f
}

// tasks reads every task of a document.
func tasks(lines []line) []record.Task {
	var all []record.Task
	for _, e := range readTasks(lines).entries {
		if e.ID != "" {
			e.Contract = contractOf(lines[e.from:e.to]).Digest
		}
		all = append(all, e.Task)
	}
	return all
}

func (f *taskFile) notef(line int, format string, args ...any) {
	f.notes = append(f.notes, record.PlanFault{Line: line, Text: fmt.Sprintf(format, args...)})
}

// planned returns the entries that become tasks of a plan.
func (f *taskFile) planned() []*entry {
	return slices.DeleteFunc(slices.Clone(f.entries), func(e *entry) bool { return e.Role != record.TaskPlanned })
}

// ownLines returns the lines of entries[i] up to its first step.
func (f *taskFile) ownLines(i int) []line {
	e := f.entries[i]
	if i+1 < len(f.entries) {
		return f.lines[e.from:min(e.to, f.entries[i+1].from)]
	}
	return f.lines[e.from:e.to]
}

// findBoxes finds each box. Markdown takes a list that is indented too far for code, and one right below
// a tag for HTML, but to its author it is still a list of tasks.
func (f *taskFile) findBoxes() {
	var section *line
	hides := false
	for i := range f.lines {
		l := &f.lines[i]
		if l.opens {
			_, opening := cutBullet(l.text)
			opening = strings.TrimSpace(opening)
			hides = l.kind == lineQuote || opensFence(opening) || l.kind == lineCode && l.depth > 0 ||
				strings.HasPrefix(opening, "<!--") || strings.HasPrefix(opening, "<pre")
		}
		if l.isSectionHeading() {
			section = l
			continue
		}
		done, text, isBox := cutLineBox(strings.TrimLeft(l.text, " \t>"))
		if !isBox {
			if hasInnerBox(l) {
				f.hidden = append(f.hidden, &entry{Task: record.Task{Line: i + 1}, from: i, section: section})
			}
			continue
		}
		e := &entry{from: i, section: section, hasBox: true}
		e.Task, e.parallel = readHead(withWrappedLines(text, f.lines[i+1:]))
		e.Line, e.Done = i+1, done
		if hides && l.kind.isOpaque() {
			f.hidden = append(f.hidden, e)
			continue
		}
		e.to = boxEnd(f.lines, i)
		f.entries = append(f.entries, e)
	}
}

// hasInnerBox reports whether a line of prose has a box after other text, or in a table's cell.
func hasInnerBox(l *line) bool {
	if !l.isProse() || !strings.Contains(l.text, "[") {
		return false
	}
	text := strings.ToLower(Prose(l.text))
	return slices.ContainsFunc([]string{"- [ ]", "- [x]", "| [ ]", "| [x]"}, func(box string) bool {
		return strings.Contains(text, box)
	})
}

// boxEnd returns the index of the first line past the list item that lines[at] opens.
// A box that opens no item holds no other box.
func boxEnd(lines []line, at int) int {
	isItem := lines[at].kind == lineItem
	for end := at + 1; end < len(lines); end++ {
		l := &lines[end]
		if l.opens && (!isItem || l.depth <= lines[at].depth) {
			return end
		}
		if _, _, isBox := cutLineBox(l.text); isBox && !isItem {
			return end
		}
	}
	return len(lines)
}

// readTaskDetails reads a task's Acceptance and Files from its body.
func readTaskDetails(t *record.Task, body []line) error {
	for i := 1; i < len(body); i++ {
		if body[i].kind != lineItem {
			continue
		}
		s, ok := fieldAt(body, i)
		if !ok || s.Value == "" {
			continue
		}
		var err error
		switch {
		case s.Field == record.FieldAcceptance:
			t.Acceptance, err = command(s.Value)
		case s.Field == record.FieldCommitOnly || words(s.Label) == "files":
			t.Files, err = appendPaths(t.Files, s.Value)
		}
		if err != nil {
			return err
		}
		i = s.to - 1
	}
	return nil
}
