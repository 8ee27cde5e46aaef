package intake

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxDependencies bounds the edges of one document, which ranges make quadratic.
const maxDependencies = 1 << 20

// cutBox splits "[x] title". Any mark but x leaves the box open.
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

// cutNumber splits a task's number, as in "3", "2.1", "4b", "T3" or "Task 3", off the front of s.
func cutNumber(s string) (id record.TaskID, rest string) {
	rest = strings.TrimLeft(s, " *_`")
	for _, prefix := range []string{"tasks", "task", "t", " ", "-", "#"} {
		if len(rest) >= len(prefix) && strings.EqualFold(rest[:len(prefix)], prefix) {
			rest = rest[len(prefix):]
		}
	}
	number := strings.TrimRight(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789."))], ".")
	if number == "" || number[0] == '.' {
		return "", s
	}
	word := rest[len(number):]
	if i := strings.IndexFunc(word, notAlnum); i >= 0 {
		word = word[:i]
	}
	if len(word) > 1 {
		return "", s
	}
	rest = rest[len(number)+len(word):]
	// "T01" is task 1.
	for len(number) > 1 && number[0] == '0' && number[1] != '.' {
		number = number[1:]
	}
	return record.TaskID(number + strings.ToLower(word)), rest
}

// cutTaskID splits a box's text into its number and its title. A bare number
// that is the title's first word, as in "404 page", is none.
func cutTaskID(s string) (record.TaskID, string) {
	id, rest := cutNumber(s)
	title := strings.TrimLeft(rest, " *_`.):—–-")
	if id == "" || strings.HasPrefix(s, string(id)+" ") && !strings.Contains(string(id), ".") && strings.TrimSpace(rest) == title {
		return "", s
	}
	if strings.HasSuffix(rest[:len(rest)-len(title)], "`") {
		title = "`" + title
	}
	// In "**T1 — Store.** New file", the bold words are the title and the rest is its text.
	if lead, _, closed := strings.Cut(title, "**"); closed && strings.Count(s[:len(s)-len(title)], "**")%2 == 1 {
		title = strings.TrimRight(lead, " .:")
	}
	return id, title
}

func tasks(lines []line) []record.Task {
	var all []record.Task
	var bodies [][]line
	// outer holds the depths of the boxes that the current line is inside.
	var outer []int
	for i := range lines {
		l := &lines[i]
		for l.opens && len(outer) > 0 && outer[len(outer)-1] >= l.depth {
			outer = outer[:len(outer)-1]
		}
		bullet, rest := cutBullet(l.text)
		// A box indented too far to open an item is still a task to its author.
		if done, title, ok := cutBox(rest); ok && bullet != "" && l.kind <= lineItem {
			t := record.Task{Line: i + 1, Done: done, Nested: len(outer) > 0}
			t.ID, title = cutTaskID(title)
			t.Title = strings.TrimSpace(strings.ReplaceAll(title, "**", ""))
			all, bodies = append(all, t), append(bodies, lines[i:i+1])
			if l.opens {
				outer = append(outer, l.depth)
			}
		} else if n := len(all) - 1; len(outer) > 0 && all[n].Line+len(bodies[n]) == i+1 {
			bodies[n] = bodies[n][:len(bodies[n])+1]
		}
	}
	number(all)
	order := orderOf(all)
	for i := range all {
		if err := order.details(&all[i], bodies[i]); err != nil {
			all[i].Problem = err.Error()
		}
	}
	return all
}

// number counts the outermost tasks, if the author numbered none.
func number(all []record.Task) {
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

// taskOrder knows a document's task numbers, to check references and write out ranges.
type taskOrder struct {
	ids    []record.TaskID
	place  map[record.TaskID]int
	budget int
}

func orderOf(all []record.Task) *taskOrder {
	order := &taskOrder{place: map[record.TaskID]int{}, budget: maxDependencies}
	for _, t := range all {
		if _, repeated := order.place[t.ID]; t.ID != "" && !repeated {
			order.place[t.ID] = len(order.ids)
			order.ids = append(order.ids, t.ID)
		}
	}
	return order
}

// CheckTasks reports why a list such as "1, 3-5" does not name tasks of a document, which may be nil.
func CheckTasks(o *record.Outline, list string) error {
	var named record.Task
	if o == nil || orderOf(o.Tasks).references(&named, strings.ToLower(list)) != nil || len(named.DependsOn) == 0 {
		return fmt.Errorf("%.40q is not a list of the tasks", list)
	}
	return nil
}

// details reads a task's Depends on, Acceptance and Files from its own lines.
func (o *taskOrder) details(t *record.Task, body []line) (err error) {
	var text strings.Builder
	for i := range body {
		if body[i].kind <= lineItem {
			// A list of tasks may wrap, but it ends at the next bullet.
			bullet, rest := cutBullet(body[i].text)
			if bullet != "" {
				text.WriteString(" .")
			}
			text.WriteString(" " + strings.TrimSpace(rest))
		}
	}
	if err := o.dependencies(t, strings.ToLower(withoutComments(text.String()))); err != nil {
		return err
	}
	for i := 1; i < len(body) && err == nil; i++ {
		if body[i].kind != lineItem {
			continue
		}
		s, ok := fieldAt(body, i)
		switch {
		case !ok || s.Value == "":
			continue
		case s.Field == record.FieldAcceptance:
			t.Acceptance, err = command(s.Value)
		case s.Field == record.FieldCommitOnly || words(s.Label) == "files":
			t.Files, err = appendPaths(t.Files, s.Value)
		}
		i = s.to - 1
	}
	return err
}

// dependencies reads "Depends on: 1, 3–5" and "depends on T2" wherever they
// stand. Without the colon, words that name no task are only a sentence.
func (o *taskOrder) dependencies(t *record.Task, text string) error {
	for _, rest := range strings.Split(text, "depends on")[1:] {
		list := strings.TrimLeft(rest, " *_:")
		labelled := strings.Contains(rest[:len(rest)-len(list)], ":")
		if id, _ := cutNumber(strings.TrimPrefix(list, ".")); id != "" && labelled && list[0] == '.' {
			// The numbers are sub-bullets.
			list = strings.TrimLeft(strings.ReplaceAll(" "+list, " . ", ","), ", ")
		}
		first, _ := cutNumber(list)
		word, _, _ := strings.Cut(list, " ")
		switch word = strings.Trim(word, "*_`.,;()"); {
		case first != "":
			if err := o.references(t, list); err != nil {
				return err
			}
		case slices.Contains([]string{"none", "nothing", "n/a"}, word) || labelled && (word == "" || word == "—" || word == "-"):
		case labelled && !strings.HasPrefix(word, "<"):
			return fmt.Errorf("cannot read %.40q as tasks; write Depends on: none, or numbers such as 1, 3–5", list)
		default:
			continue
		}
		t.Ordered = true
	}
	t.DependsOn = unique(t.DependsOn)
	return nil
}

// references reads task numbers and ranges up to the first other word.
func (o *taskOrder) references(t *record.Task, list string) error {
	for {
		from, rest := cutNumber(list)
		if from == "" {
			return nil
		}
		to := from
		for _, dash := range []string{"–", "-", "—", "..", "to ", "through "} {
			if after, ok := strings.CutPrefix(strings.TrimLeft(rest, " *_`"), dash); ok {
				if id, tail := cutNumber(after); id != "" {
					to, rest = id, tail
				}
				break
			}
		}
		first, known := o.place[from]
		last, alsoKnown := o.place[to]
		if o.budget -= max(last-first, 0) + 1; !known || !alsoKnown || last < first {
			return fmt.Errorf("it depends on %q, which is not a task or a range of tasks in this file", strings.TrimSpace(list[:len(list)-len(rest)]))
		} else if o.budget < 0 {
			return fmt.Errorf("the file has more than %d dependencies", maxDependencies)
		}
		t.DependsOn = append(t.DependsOn, o.ids[first:last+1]...)
		if rest = strings.TrimLeft(rest, " *_`"); strings.HasPrefix(rest, "(") {
			_, rest, _ = strings.Cut(rest, ")")
		}
		list = strings.TrimPrefix(strings.TrimLeft(rest, " ,;&+"), "and ")
	}
}
