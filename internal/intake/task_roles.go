package intake

import (
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// nest finds each entry's steps: the boxes inside it, and those that carry on its number, as 1.1 does that of 1.
// An entry is planned with its steps. Only if they cannot be one piece of work are they planned in its place.
func (f *taskFile) nest() {
	f.takeBareNumbers()
	// around holds the entry above and all that it is a step of. outer has the latest planned entry with each number.
	var around []*entry
	outer := map[record.TaskID]*entry{}
	for _, e := range f.entries {
		for len(around) > 0 && !holds(around[len(around)-1], e) {
			around = around[:len(around)-1]
		}
		group := outer[groupOf(e.ID)]
		switch {
		case len(around) > 0:
			e.parent, e.Role = around[len(around)-1], record.TaskStep
			for _, p := range around {
				p.to = max(p.to, e.to)
			}
		case group != nil && !f.hasWavePlan:
			// Other tasks stand between the two, as when a list of the groups comes first.
			e.parent, group.Role = group, record.TaskGroup
		}
		if e.Role == record.TaskPlanned && e.ID != "" {
			outer[e.ID] = e
		}
		around = append(around, e)
	}
	f.splitGroups()
	f.tickHeadings()
}

// holds reports whether an entry that comes next is a step of p.
func holds(p, next *entry) bool {
	isNumberedStep := p.ID != "" && strings.HasPrefix(string(next.ID), string(p.ID)+".")
	return next.from < p.to || isNumberedStep && p.isHeading == next.isHeading && !next.isHeading
}

// groupOf gives "2" for "2.1", and "" for "2".
func groupOf(id record.TaskID) record.TaskID {
	return id[:max(strings.LastIndex(string(id), "."), 0)]
}

// takeBareNumbers reads "1 Store" as task 1 if 1.1 follows it. Elsewhere such a number may be a word.
func (f *taskFile) takeBareNumbers() {
	for i := 1; i < len(f.entries); i++ {
		above, group := f.entries[i-1], groupOf(f.entries[i].ID)
		if title, ok := strings.CutPrefix(above.Title, string(group)+" "); ok && above.ID == "" && group != "" {
			above.ID, above.Title = group, title
		}
	}
}

// splitGroups plans the steps of each entry that is only a title over them, if one of them is marked as parallel.
func (f *taskFile) splitGroups() {
	isBare := map[*entry]bool{}
	for i, e := range f.entries {
		isBare[e] = e.Role == record.TaskPlanned && !f.hasWavePlan &&
			!slices.ContainsFunc(f.ownLines(i)[1:], func(l line) bool { return l.opens })
		if e.parallel && e.ID != "" && isBare[e.parent] {
			e.parent.Role = record.TaskGroup
		}
	}
	for _, e := range f.entries {
		if e.parent == nil {
			continue
		}
		e.Parent, e.Optional = e.parent.Line, e.Optional || e.parent.Optional
		if e.parent.Role == record.TaskGroup && e.Role == record.TaskStep {
			e.Role = record.TaskPlanned
		}
	}
}

// tickHeadings counts a heading with no box as done once it has steps, and none that is needed is open.
func (f *taskFile) tickHeadings() {
	hasSteps, hasOpen := map[*entry]bool{}, map[*entry]bool{}
	for _, e := range slices.Backward(f.entries) {
		if !e.hasBox {
			e.Done = hasSteps[e] && !hasOpen[e]
		}
		hasSteps[e.parent] = hasSteps[e.parent] || e.Done
		hasOpen[e.parent] = hasOpen[e.parent] || hasOpen[e] || !e.Done && !e.Optional
	}
}

// number gives each planned task an id of its own. If the author numbered none, they are counted from 1.
func (f *taskFile) number() {
	taken := map[record.TaskID]*entry{}
	for _, isStep := range []bool{false, true} {
		for _, e := range f.entries {
			if (e.Role == record.TaskStep) != isStep {
				continue
			}
			e.written = e.ID
			if e.ID == "" || taken[e.ID] != nil {
				e.ID = ""
				continue
			}
			taken[e.ID] = e
		}
		if !isStep {
			f.numberTheRest(taken)
		}
	}
}

// numberTheRest names a task that has no number, or another's, after the task above it or its namesake.
func (f *taskFile) numberTheRest(taken map[record.TaskID]*entry) {
	noneNumbered := len(taken) == 0
	above := record.TaskID("0")
	// tried counts the ids that were made from each number.
	tried := map[string]int{}
	for i, e := range f.planned() {
		if e.written != "" {
			above = e.written
		}
		switch {
		case e.ID != "":
			continue
		case noneNumbered:
			e.ID = record.TaskID(strconv.Itoa(i + 1))
		default:
			base := strings.TrimRight(string(above), "abcdefghijklmnopqrstuvwxyz")
			for e.ID == "" || taken[e.ID] != nil {
				tried[base]++
				e.ID = variantOf(base, tried[base])
			}
			if e.written == "" {
				f.notef(e.Line, "this task has no number, so it is task %s", e.ID)
			} else {
				f.notef(e.Line, "line %d has task %s already, so this is task %s", taken[above].Line, above, e.ID)
			}
		}
		taken[e.ID] = e
	}
}

// variantOf gives "3b" to "3z" for the first variants of 3, and then "3.0.26" and so on.
func variantOf(base string, n int) record.TaskID {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	if n < len(letters) {
		return record.TaskID(base + letters[n:n+1])
	}
	return record.TaskID(base + ".0." + strconv.Itoa(n))
}
