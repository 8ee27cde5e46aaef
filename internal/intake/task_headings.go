package intake

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// findHeadings adds the headings that are tasks: "Task 1: Store", "T1 — Store" and those with a box.
// In a document that has nothing else, any heading with a number is one.
func (f *taskFile) findHeadings() {
	var named, numbered []*entry
	for i := range f.lines {
		l := &f.lines[i]
		if l.kind != lineHeading {
			continue
		}
		done, text, hasBox := cutLineBox(l.title)
		if !hasBox {
			text = l.title
		}
		e := &entry{from: i, to: sectionEnd(f.lines, i), section: l, isHeading: true, hasBox: hasBox}
		e.Task, e.parallel = readHead(text)
		e.Line, e.Done = i+1, done
		switch {
		case hasBox, e.ID != "" && namesOneTask(text):
			named = append(named, e)
		case e.ID != "" && l.level > 1:
			numbered = append(numbered, e)
		}
	}
	if len(named) == 0 && len(f.entries) == 0 {
		named = numbered
	}
	_, hasTable := wavePlan(f.lines)
	f.hasWavePlan = hasTable && len(named) > 0
	if !f.hasWavePlan {
		named = f.withoutLookalikes(named)
	}
	f.entries = append(f.entries, named...)
	slices.SortStableFunc(f.entries, func(a, b *entry) int { return a.from - b.from })
}

// namesOneTask reports whether a heading with a number opens with "Task" or "T", and not with a range.
func namesOneTask(title string) bool {
	title = strings.TrimLeftFunc(title, notAlnum)
	from, to, _ := cutRange(title)
	isRange := from != to && !strings.HasPrefix(words(title), "task ")
	return hasPrefixFold(title, "t") && !hasPrefixFold(title, "tasks") && !isRange
}

// withoutLookalikes drops the document's own title, and each heading that only says more about a box above or below.
func (f *taskFile) withoutLookalikes(headings []*entry) []*entry {
	boxes := map[record.TaskID]bool{}
	next, end := 0, 0
	for _, box := range f.entries {
		for ; next < len(headings) && headings[next].from < box.from; next++ {
			if !f.isTitle(headings[next]) {
				end = max(end, headings[next].to)
			}
		}
		if box.from >= end && box.ID != "" {
			boxes[box.ID] = true
		}
	}
	hasOthers := len(f.entries) > 0 || len(headings) > 1
	return slices.DeleteFunc(headings, func(h *entry) bool {
		return !h.hasBox && (boxes[h.ID] || hasOthers && f.isTitle(h))
	})
}

// isTitle reports whether a heading is the only one of level 1, with all else below it.
func (f *taskFile) isTitle(h *entry) bool {
	return f.lines[h.from].level == 1 && h.to == len(f.lines) && h.from == titleLine(f.lines)
}
