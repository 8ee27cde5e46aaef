package intake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// PlanTasks reads the tasks of the document at file: its "### Task N" sections
// and Wave Plan table, or else its task boxes. Tier is set only where the
// document names one. An error is a fault.Held that the caller prefixes with file.
func PlanTasks(file string, data []byte) ([]record.PlanTask, error) {
	src, err := decode(data, record.MaxDocumentSize)
	if err != nil {
		return nil, err
	}
	_, body := cutFrontMatter(withLF(src))
	found, err := tasksInWaves(scan(body))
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
	seen := map[record.TaskID]bool{}
	for i := range found {
		t := &found[i]
		if seen[t.Number] {
			return nil, atLine(t.Line-1, fmt.Errorf("there is already a task %s", t.Number))
		}
		seen[t.Number] = true
		t.ID, t.Seat, t.Document = record.TaskName(t.Number), record.SeatCoder, file
		t.Desc, t.Tier = t.String(), cmp.Or(t.Tier, contracts[t.Number].Tier)
		if !readsBack(t) {
			return nil, atLine(t.Line-1,
				errors.New("its Acceptance or Files would not read back from a desc; move the command into a script"))
		}
	}
	return found, nil
}

func tasksInWaves(lines []line) ([]record.PlanTask, error) {
	found, err := taskSections(lines)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return boxedTasks(tasks(lines))
	}
	if err := copyWaves(lines, found); err != nil {
		return nil, err
	}
	return found, readSectionDependencies(lines, found)
}

// readsBack reports whether a run, which has only the desc, will get the task's file, command and paths from it.
func readsBack(t *record.PlanTask) bool {
	back, err := Desc(t.Desc)
	if err != nil {
		return false
	}
	return back.Document == t.Document && back.Acceptance == t.Acceptance && slices.Equal(back.CommitOnly, t.CommitOnly)
}
