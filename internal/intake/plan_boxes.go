package intake

import (
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// boxedTasks makes a task of each outermost box, in the first wave after all
// that it depends on. A box that does not say comes after every box above it.
func boxedTasks(boxes []record.Task) ([]record.PlanTask, error) {
	w := &waveFinder{owner: map[record.TaskID]int{}, waves: map[int]int{}, visiting: map[int]bool{}}
	for _, box := range boxes {
		if err := w.add(box); err != nil {
			return nil, atLine(box.Line-1, err)
		}
	}
	var found []record.PlanTask
	for i, box := range w.boxes {
		wave, err := w.waveOf(i)
		if err != nil {
			return nil, err
		}
		w.highest = max(w.highest, wave)
		found = append(found, record.PlanTask{Line: box.Line, Wave: wave, Pointer: record.Pointer{
			Number: box.ID, Name: box.Title, Acceptance: box.Acceptance, CommitOnly: box.Files,
		}})
	}
	w.keepDependencies(found)
	return found, nil
}

// waveFinder works out waves by a depth-first walk of the dependencies. It knows a box by its index in boxes.
type waveFinder struct {
	// boxes are the outermost ones. Each also has the dependencies of the boxes inside it, which are its steps.
	boxes []record.Task
	// owner gives the box that has an id, or that has a step with it.
	owner map[record.TaskID]int
	waves map[int]int
	// visiting holds the boxes on the walk's path. Meeting one again is a cycle.
	visiting map[int]bool
	// highest is the last wave of the boxes above the one at which the walk began.
	highest int
}

func (w *waveFinder) add(box record.Task) error {
	switch {
	case box.Problem != "":
		return errors.New(box.Problem)
	case box.Nested && len(w.boxes) > 0:
		outer := &w.boxes[len(w.boxes)-1]
		outer.DependsOn = append(outer.DependsOn, box.DependsOn...)
	case box.ID == "":
		return errors.New("this task has no number, and others have")
	default:
		w.boxes = append(w.boxes, box)
	}
	w.owner[box.ID] = len(w.boxes) - 1
	return nil
}

func (w *waveFinder) waveOf(i int) (int, error) {
	box := &w.boxes[i]
	if wave, known := w.waves[i]; known {
		return wave, nil
	}
	if w.visiting[i] {
		return 0, atLine(box.Line-1, fmt.Errorf("task %s depends on itself, through others", box.ID))
	}
	w.visiting[i] = true
	defer delete(w.visiting, i)

	after := 0
	if !box.Ordered {
		after = w.highest
	}
	for _, id := range box.DependsOn {
		if w.owner[id] == i && id != box.ID {
			continue // One of its steps follows another.
		}
		wave, err := w.waveOf(w.owner[id])
		if err != nil {
			return 0, err
		}
		after = max(after, wave)
	}
	w.waves[i] = after + 1
	return after + 1, nil
}
