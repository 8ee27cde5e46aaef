package intake

import (
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// TaskNotes names, by line, each box of a document that no task of its plan covers, and each guess that was made
// about a task. A document that cannot be read has none, since PlanTasks says why.
func TaskNotes(file string, data []byte) []record.PlanFault {
	lines, err := documentLines(data)
	if err != nil {
		return nil
	}
	f := readTasks(lines)
	checklist := slices.DeleteFunc(
		slices.Clone(f.entries),
		func(e *entry) bool { return e.Role != record.TaskChecklist },
	)
	f.noteUnplanned(checklist, "read as a checklist; to plan a box, give it a task number of its own")
	f.noteUnplanned(f.strayBoxes(), "a task must open a line, outside code, quotations and comments")
	slices.SortStableFunc(f.notes, func(a, b record.PlanFault) int { return a.Line - b.Line })
	for i := range f.notes {
		f.notes[i].File = file
	}
	return f.notes
}

// strayBoxes returns the hidden boxes that neither repeat a task nor stand in one.
func (f *taskFile) strayBoxes() []*entry {
	inTask, isTask := make([]bool, len(f.lines)), map[record.TaskID]bool{}
	for _, e := range f.planned() {
		isTask[e.ID] = true
		for i := e.from; i < e.to; i++ {
			inTask[i] = true
		}
	}
	return slices.DeleteFunc(f.hidden, func(e *entry) bool { return isTask[e.ID] || e.ID == "" && inTask[e.from] })
}

// noteUnplanned makes one note of the boxes of each section.
func (f *taskFile) noteUnplanned(boxes []*entry, why string) {
	for len(boxes) > 0 {
		first := boxes[0]
		var numbers []string
		for ; len(boxes) > 0 && boxes[0].section == first.section; boxes = boxes[1:] {
			numbers = append(numbers, strconv.Itoa(boxes[0].Line))
		}
		which := "the box on line " + numbers[0] + " is"
		if len(numbers) > 1 {
			which = "the boxes on lines " + strings.Join(numbers, ", ") + " are"
		}
		f.notef(first.Line, "%s not planned: %s", which, why)
	}
}
