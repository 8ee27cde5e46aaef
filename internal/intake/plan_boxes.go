package intake

import (
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// listedTasks puts each planned task in the first wave after all that it depends on. One that
// does not say comes after every task above it, but for its neighbours that are marked as parallel too.
func listedTasks(f *taskFile) ([]record.PlanTask, error) {
	w, err := newWaveFinder(f)
	if err != nil {
		return nil, err
	}
	planned := f.planned()
	var found []record.PlanTask
	highest := 0
	for i, e := range planned {
		if i == 0 || !f.startsWith(planned[i-1], e) {
			w.floor = highest
		}
		t, err := f.planTask(e)
		if err != nil {
			return nil, err
		}
		t.Wave, err = w.waveOf(i)
		if err != nil {
			return nil, err
		}
		highest = max(highest, t.Wave)
		found = append(found, t)
	}
	w.keepDependencies(found)
	return found, nil
}

// waveFinder works out waves by a depth-first walk of the dependencies. It knows a task by its index in tasks.
type waveFinder struct {
	// tasks are the planned ones, and needs has what each depends on, with the needs of its steps and its group.
	tasks []*entry
	needs [][]int
	waves map[int]int
	// visiting holds the tasks on the walk's path. Meeting one again is a cycle.
	visiting map[int]bool
	// floor is the last wave that the task at which the walk began must follow, if it is not Ordered.
	floor int
}

func newWaveFinder(f *taskFile) (*waveFinder, error) {
	w := &waveFinder{tasks: f.planned(), waves: map[int]int{}, visiting: map[int]bool{}}
	// doers has the tasks that do an entry's work: itself, the task that it is a step of, or a group's tasks.
	doers, byID := map[*entry][]int{}, map[record.TaskID]*entry{}
	for i, e := range w.tasks {
		for ; e != nil; e = e.parent {
			doers[e] = append(doers[e], i)
		}
	}
	for _, e := range f.entries {
		byID[e.ID] = e
		if e.Role == record.TaskStep {
			doers[e] = doers[e.parent]
		}
	}
	w.needs = make([][]int, len(w.tasks))
	for _, e := range f.entries {
		if e.Problem != "" && len(doers[e]) > 0 {
			return nil, atLine(e.from, errors.New(e.Problem))
		}
		for _, id := range e.DependsOn {
			for _, i := range doers[e] {
				// A step may follow another of its task, or name its group.
				isInside := id != e.ID && slices.Contains(doers[byID[id]], i)
				if !isInside {
					w.needs[i] = append(w.needs[i], doers[byID[id]]...)
				}
			}
		}
	}
	return w, nil
}

func (w *waveFinder) waveOf(i int) (int, error) {
	t := w.tasks[i]
	if wave, known := w.waves[i]; known {
		return wave, nil
	}
	if w.visiting[i] {
		return 0, atLine(t.from, fmt.Errorf("task %s depends on itself, through others", t.ID))
	}
	w.visiting[i] = true
	defer delete(w.visiting, i)

	after := 0
	if !t.Ordered {
		after = w.floor
	}
	for _, need := range w.needs[i] {
		wave, err := w.waveOf(need)
		if err != nil {
			return 0, err
		}
		after = max(after, wave)
	}
	w.waves[i] = after + 1
	return after + 1, nil
}
