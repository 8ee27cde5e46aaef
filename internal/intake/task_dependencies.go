package intake

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// specKitBox matches a box with a number such as T001.
var specKitBox = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\][ *]*T0\d\d`) })

// readOrder reads what each task waits for.
//
// A task waits for all above it, unless it is Ordered. Spec Kit and cc-sdd mean their lists in that way, and
// loosen it only with parallel marks, so there a dependency adds to the order and never replaces it.
func (f *taskFile) readOrder() {
	hasMarks := slices.ContainsFunc(f.entries, func(e *entry) bool { return e.parallel })
	isSpecKit := slices.ContainsFunc(f.entries, func(e *entry) bool {
		return specKitBox().MatchString(f.lines[e.from].text)
	})
	order := &taskOrder{place: map[record.TaskID]int{}}
	for _, e := range f.entries {
		order.add(e.ID)
	}
	for i, e := range f.entries {
		if e.Role == record.TaskChecklist {
			continue
		}
		body := f.ownLines(i)
		if e.isHeading {
			body = f.lines[e.from:e.to]
		}
		said, err := order.readDependencies(strings.ToLower(withoutComments(unwrapped(body))))
		inPassing := !said.labelled && (isSpecKit || e.isHeading)
		e.DependsOn, e.afterAll = said.tasks, said.afterAll
		e.Ordered = said.whole && !said.afterAll && !hasMarks && !inPassing
		switch {
		case err != nil && (hasMarks || isSpecKit || inPassing):
			e.Ordered, e.afterAll = false, true
			f.notef(e.Line, "this task waits for all above it, since %v", err)
		case err != nil:
			e.Ordered, e.Problem = false, err.Error()
		case !e.Ordered:
			e.DependsOn = slices.DeleteFunc(e.DependsOn, func(id record.TaskID) bool { return id == e.ID })
		}
	}
	f.readGraphs(!hasMarks && !isSpecKit)
	f.waitForNamesakes()
	for _, e := range slices.Backward(f.entries) {
		if e.afterAll {
			e.Ordered = false
		}
		if e.afterAll && e.Role == record.TaskStep {
			e.parent.afterAll = true
		}
	}
}

// waitForNamesakes makes a task that depends on a repeated number wait for all above it, since either may be meant.
func (f *taskFile) waitForNamesakes() {
	renamed := map[record.TaskID]bool{}
	for _, e := range f.entries {
		if slices.ContainsFunc(e.DependsOn, func(id record.TaskID) bool { return renamed[id] }) {
			e.afterAll = true
		}
		if e.Role == record.TaskPlanned && e.written != "" && e.written != e.ID {
			renamed[e.written] = true
		}
	}
}

// startsWith reports whether a planned task may start together with the one above it: both are marked
// as parallel, and no heading, paragraph or group stands between them.
func (f *taskFile) startsWith(above, e *entry) bool {
	if !above.parallel || !e.parallel || e.afterAll || above.parent != e.parent {
		return false
	}
	between := f.lines[min(above.to, e.from):e.from]
	return !slices.ContainsFunc(between, func(l line) bool { return l.opens })
}

// unwrapped puts the prose of lines on one line, with a full stop in place of each bullet
// and before each paragraph. So a list of tasks may wrap, but it ends with its block.
func unwrapped(lines []line) string {
	var text strings.Builder
	for i := range lines {
		if i > 0 && !lines[i].isProse() {
			continue
		}
		bullet, rest := cutBullet(lines[i].text)
		if bullet != "" || lines[i].opens {
			text.WriteString(" .")
		}
		text.WriteString(" " + strings.TrimSpace(rest))
	}
	return text.String()
}
