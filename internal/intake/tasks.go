package intake

import (
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// cutBox splits "[x] title". Any mark but x leaves the box open. goldmark's
// task lists know only "[ ]" and "[x]", and would drop an unfinished task that
// was typed as "[]" or "[~]".
func cutBox(s string) (done bool, title string, ok bool) {
	if !strings.HasPrefix(s, "[") {
		return false, "", false
	}
	mark, title, ok := strings.Cut(s[1:], "]")
	mark = strings.TrimSpace(mark)
	if !ok || len(mark) > 1 || strings.Trim(mark, "xX-~/?") != "" || strings.HasPrefix(title, "(") {
		return false, "", false
	}
	return strings.EqualFold(mark, "x"), strings.TrimSpace(title), true
}

// tasks reads every task box of a document. A task whose details cannot be read has a Problem.
func tasks(lines []line) []record.Task {
	all, bodies := findBoxes(lines)
	numberIfUnnumbered(all)
	order := orderOf(all)
	for i := range all {
		if err := readTaskDetails(&all[i], bodies[i], order); err != nil {
			all[i].Problem = err.Error()
		}
	}
	return all
}

// findBoxes returns each task with its body: its own line, and those of its list item up to the next box.
func findBoxes(lines []line) (all []record.Task, bodies [][]line) {
	// outer holds the depths of the boxes that the current line is inside.
	var outer []int
	for i := range lines {
		l := &lines[i]
		for l.opens && len(outer) > 0 && outer[len(outer)-1] >= l.depth {
			outer = outer[:len(outer)-1]
		}
		bullet, rest := cutBullet(l.text)
		done, title, isBox := cutBox(rest)
		switch {
		case isBox && bullet != "" && l.isProse():
			id, title := cutTaskID(title)
			all = append(
				all,
				record.Task{ID: id, Title: withoutBold(title), Line: i + 1, Done: done, Nested: len(outer) > 0},
			)
			bodies = append(bodies, lines[i:i+1])
			// A box indented too far to open an item is still a task to its author, but holds nothing.
			if l.opens {
				outer = append(outer, l.depth)
			}
		case len(outer) > 0:
			last := len(all) - 1
			if start := all[last].Line - 1; start+len(bodies[last]) == i {
				bodies[last] = lines[start : i+1]
			}
		}
	}
	return all, bodies
}

// numberIfUnnumbered counts the outermost tasks, if the author numbered none.
func numberIfUnnumbered(all []record.Task) {
	if slices.ContainsFunc(all, func(t record.Task) bool { return t.ID != "" }) {
		return
	}
	n := 0
	for i := range all {
		if !all[i].Nested {
			n++
			all[i].ID = record.TaskID(strconv.Itoa(n))
		}
	}
}

// readTaskDetails reads a task's Depends on, Acceptance and Files from its body.
func readTaskDetails(t *record.Task, body []line, order *taskOrder) error {
	if err := order.readDependencies(t, strings.ToLower(withoutComments(unwrapped(body)))); err != nil {
		return err
	}
	for i := 1; i < len(body); i++ {
		if body[i].kind != lineItem {
			continue
		}
		s, ok := fieldAt(body, i)
		if !ok || s.Value == "" {
			continue
		}
		var err error
		switch {
		case s.Field == record.FieldAcceptance:
			t.Acceptance, err = command(s.Value)
		case s.Field == record.FieldCommitOnly || words(s.Label) == "files":
			t.Files, err = appendPaths(t.Files, s.Value)
		}
		if err != nil {
			return err
		}
		i = s.to - 1
	}
	return nil
}

// unwrapped puts the prose of lines on one line, with a full stop in place of
// each bullet. So a list of tasks may wrap, but it ends at the next bullet.
func unwrapped(lines []line) string {
	var text strings.Builder
	for i := range lines {
		if !lines[i].isProse() {
			continue
		}
		bullet, rest := cutBullet(lines[i].text)
		if bullet != "" {
			text.WriteString(" .")
		}
		text.WriteString(" " + strings.TrimSpace(rest))
	}
	return text.String()
}
