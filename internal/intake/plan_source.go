package intake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// PlanTasks reads the tasks of the document at file: its boxes, and
// its headings that are tasks. Tier is set only where the
// document names one. An error is a fault.Held that the caller prefixes with file.
func PlanTasks(file string, data []byte) ([]record.PlanTask, error) {
	lines, err := documentLines(data)
	if err != nil {
		return nil, err
	}
	found, err := tasksInWaves(readTasks(lines))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fault.Heldf(`it has no task; write "### Task 1: Name" sections, or "- [ ] 1. Name" boxes`)
	}
	contracts, err := Contracts(data)
	if err != nil {
		return nil, err
	}
	for i := range found {
		t := &found[i]
		t.ID, t.Seat, t.Document = record.TaskName(t.Number), record.SeatCoder, file
		t.Desc, t.Tier = t.String(), cmp.Or(t.Tier, contracts[t.Number].Tier)
		if !readsBack(t) {
			return nil, atLine(t.Line-1,
				errors.New("its Acceptance or Files would not read back from a desc; move the command into a script"))
		}
	}
	return found, nil
}

// documentLines returns the lines of a document, with blank ones in place of its front matter.
func documentLines(data []byte) ([]line, error) {
	src, err := decode(data, record.MaxDocumentSize)
	if err != nil {
		return nil, err
	}
	_, body := cutFrontMatter(withLF(src))
	return scan(body), nil
}

func tasksInWaves(f *taskFile) ([]record.PlanTask, error) {
	if !f.hasWavePlan {
		return listedTasks(f)
	}
	var found []record.PlanTask
	for _, e := range f.planned() {
		if e.written != "" && e.written != e.ID {
			// The table could mean either.
			return nil, atLine(e.from, fmt.Errorf("there is already a task %s", e.written))
		}
		t, err := f.planTask(e)
		if err != nil {
			return nil, err
		}
		found = append(found, t)
	}
	if err := copyWaves(f.lines, found); err != nil {
		return nil, err
	}
	return found, readSectionDependencies(f.lines, found)
}

// readsBack reports whether a run, which has only the desc, will get the task's file, command and paths from it.
func readsBack(t *record.PlanTask) bool {
	back, err := Desc(t.Desc)
	if err != nil {
		return false
	}
	return back.Document == t.Document && back.Acceptance == t.Acceptance && slices.Equal(back.CommitOnly, t.CommitOnly)
}
