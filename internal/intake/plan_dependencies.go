package intake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// checkDependencies finds the faults in the tasks' depends_on. Since each must name a lower wave, there is no cycle.
func (r *planReader) checkDependencies() {
	waves := make(map[string]int, len(r.Tasks))
	for _, t := range r.Tasks {
		waves[t.ID] = t.Wave
	}
	for _, t := range r.Tasks {
		for _, id := range t.DependsOn {
			wave, known := waves[id]
			switch {
			case !known:
				r.faultf(t.Line, "depends_on has %.60q, and no task has that id", id)
			case wave >= t.Wave:
				r.faultf(t.Line, "depends_on has %s, of wave %d, so this task needs a later wave than that", id, wave)
			}
		}
	}
}

// keepDependencies gives each task its own dependencies, if any box declares some. A box that does not say
// depends on all above it. It names only those that no other of them needs, so a task that is added below it,
// in whatever wave, is not among them.
func (w *waveFinder) keepDependencies(found []record.PlanTask) {
	if !slices.ContainsFunc(w.tasks, func(box *entry) bool { return box.Ordered }) {
		return
	}
	// tops are the boxes so far that none of the others needs.
	var tops []int
	for i, box := range w.tasks {
		needs := w.needs[i]
		switch {
		case box.Ordered:
		case slices.ContainsFunc(tops, func(top int) bool { return found[top].Wave >= found[i].Wave }):
			// A box above depends on this one, so this follows only those in lower waves.
			for above := range i {
				if found[above].Wave < found[i].Wave {
					needs = append(needs, above)
				}
			}
		default:
			needs = append(needs, tops...)
		}
		slices.Sort(needs)
		needs = slices.Compact(needs)
		found[i].DependsOn = []string{}
		for _, need := range needs {
			found[i].DependsOn = append(found[i].DependsOn, record.TaskName(w.tasks[need].ID))
		}
		tops = slices.DeleteFunc(tops, func(top int) bool {
			_, needed := slices.BinarySearch(needs, top)
			return needed
		})
		tops = append(tops, i)
	}
}

// readSectionDependencies reads the "Depends on" lines of each task's section. A task whose lines say anything
// but tasks or "none" is left to its wave, which waits for more and never for less.
func readSectionDependencies(lines []line, found []record.PlanTask) error {
	order := &taskOrder{place: map[record.TaskID]int{}}
	for i, t := range found {
		order.place[t.Number] = i
		order.ids = append(order.ids, t.Number)
	}
	for i := range found {
		t := &found[i]
		declared := declaredDependencies(lines[:sectionEnd(lines, t.Line-1)], t.Line, order)
		if !declared.whole || declared.afterAll {
			continue
		}
		t.DependsOn = []string{}
		for _, id := range declared.tasks {
			if wave := found[order.place[id]].Wave; wave >= t.Wave {
				return atLine(t.Line-1, fmt.Errorf(
					"task %s depends on task %s, so the Wave Plan must put it after wave %d", t.Number, id, wave))
			}
			t.DependsOn = append(t.DependsOn, record.TaskName(id))
		}
	}
	return nil
}

// declaredDependencies reads the labelled dependencies in lines[from:]. It returns none if one is unreadable.
func declaredDependencies(lines []line, from int, order *taskOrder) (declared dependencies) {
	for i := from; i < len(lines); i++ {
		_, text := cutBullet(lines[i].text)
		label, first, _ := cutLabel(text)
		if !lines[i].isProse() || fieldOf(label) != record.FieldDependsOn {
			continue
		}
		parts := []string{first}
		for _, l := range lines[i+1 : lastLineOfValue(lines, i, otherLabel, first)+1] {
			_, item := cutBullet(l.text)
			parts = append(parts, item)
		}
		list := strings.Trim(strings.ToLower(withoutComments(strings.Join(parts, ", "))), ", ")
		if list == "" {
			continue
		}
		said, err := order.readDependencies("depends on: " + list)
		if err != nil {
			return dependencies{}
		}
		declared.tasks = unique(append(declared.tasks, said.tasks...))
		declared.whole, declared.afterAll = declared.whole || said.whole, declared.afterAll || said.afterAll
	}
	return declared
}
