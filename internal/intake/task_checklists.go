package intake

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// findChecklists finds the boxes that are things to confirm, and not work to hand out.
func (f *taskFile) findChecklists() {
	planned := f.planned()
	numbered := len(slices.DeleteFunc(slices.Clone(planned), func(e *entry) bool { return e.ID == "" }))
	// A few numbers among many boxes are not how this author marks a task.
	numbersMatter := numbered > 0 && numbered*5 >= len(planned)
	seen, hasNumbers := map[record.TaskID]bool{}, map[*line]bool{}
	for _, list := range f.lists(planned) {
		first, title := list[0], ""
		if first.section != nil {
			title = first.section.title
		}
		isNumbered := slices.ContainsFunc(list, func(e *entry) bool { return e.ID != "" })
		isAllRepeats := !slices.ContainsFunc(list, func(e *entry) bool { return e.ID != "" && !seen[e.ID] })
		var isChecklist bool
		switch {
		case first.isHeading, first.parent != nil:
		case f.hasWavePlan:
			isChecklist = true
		case isNumbered:
			// Plain numbers may start again in each section. Spec Kit's do not, so such a list sums up its tasks.
			sumsUp := len(list) > 1 && specKitBox().MatchString(f.lines[first.from].text) && !namesPhase(title)
			isChecklist = isAllRepeats && (sumsUp || namesChecklist(title))
		case namesChecklist(title):
			isChecklist = numbered > 0 || first.section != planned[0].section
		default:
			isChecklist = numbersMatter && (hasNumbers[first.section] || !namesPhase(title))
		}
		hasNumbers[first.section] = hasNumbers[first.section] || isNumbered
		for _, e := range list {
			seen[e.ID] = true
			if isChecklist {
				e.Role, e.ID = record.TaskChecklist, ""
			}
		}
	}
}

// lists splits entries wherever a heading or a paragraph stands between two of them.
func (f *taskFile) lists(entries []*entry) (lists [][]*entry) {
	divides := func(l line) bool { return l.opens && l.depth == 0 && l.kind != lineItem }
	for i, e := range entries {
		if i == 0 || slices.ContainsFunc(f.lines[entries[i-1].from+1:e.from], divides) ||
			e.isHeading || entries[i-1].isHeading {
			lists = append(lists, nil)
		}
		lists[len(lists)-1] = append(lists[len(lists)-1], e)
	}
	return lists
}

func namesChecklist(heading string) bool {
	return slices.ContainsFunc(strings.Fields(words(heading)), func(word string) bool {
		return word == "checklist" || word == "criteria" || word == "checkpoint"
	}) || strings.Contains(words(heading), "definition of done")
}

// namesPhase reports whether a heading opens with a number, or with a word such as "Phase".
func namesPhase(heading string) bool {
	first, _, _ := strings.Cut(words(heading), " ")
	return isNumber(first) || slices.Contains([]string{"phase", "stage", "step", "milestone", "tasks"}, first)
}
