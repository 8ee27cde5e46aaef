package intake

import (
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxDependencies bounds the edges of one document, which ranges make quadratic.
const maxDependencies = 1 << 20

// taskOrder knows a document's task numbers, to check references and write out ranges.
type taskOrder struct {
	ids []record.TaskID
	// place is the index of each id in ids.
	place map[record.TaskID]int
	// expanded counts the references so far, against maxDependencies.
	expanded int
}

func orderOf(all []record.Task) *taskOrder {
	order := &taskOrder{place: map[record.TaskID]int{}}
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
	notTasks := fmt.Errorf("%.40q is not a list of the tasks", list)
	if o == nil {
		return notTasks
	}
	named, err := orderOf(o.Tasks).expand(strings.ToLower(list))
	if err != nil {
		return notTasks
	}
	if len(named) == 0 {
		return notTasks
	}
	return nil
}

// readDependencies reads "Depends on: 1, 3–5" and "depends on T2" wherever they
// stand in a task's unwrapped, lower-case text. Without the colon, words that
// name no task are only a sentence.
func (o *taskOrder) readDependencies(t *record.Task, text string) error {
	for _, rest := range strings.Split(text, "depends on")[1:] {
		list := strings.TrimLeft(rest, " *_:")
		hasColon := strings.Contains(rest[:len(rest)-len(list)], ":")
		if hasColon {
			list = joinSubBullets(list)
		}
		firstTask, _ := cutNumber(list)
		word, _, _ := strings.Cut(list, " ")
		word = strings.Trim(word, "*_`.,;()")
		switch {
		case firstTask != "":
			ids, err := o.expand(list)
			t.DependsOn = append(t.DependsOn, ids...)
			if err != nil {
				return err
			}
			t.Ordered = true
		case word == "none", word == "nothing", word == "n/a":
			t.Ordered = true
		case hasColon && (word == "" || word == "—" || word == "-"):
			t.Ordered = true
		case hasColon && !strings.HasPrefix(word, "<"):
			return fmt.Errorf("cannot read %.40q as tasks; write Depends on: none, or numbers such as 1, 3–5", list)
		}
	}
	t.DependsOn = unique(t.DependsOn)
	return nil
}

// joinSubBullets turns ". 1 . 2", which is how numbers in sub-bullets are unwrapped, into "1,2".
func joinSubBullets(list string) string {
	afterBullet, isBullet := strings.CutPrefix(list, ".")
	if id, _ := cutNumber(afterBullet); !isBullet || id == "" {
		return list
	}
	return strings.TrimLeft(strings.ReplaceAll(" "+list, " . ", ","), ", ")
}

// expand reads task numbers and ranges up to the first other word. With an
// error it returns the tasks that came before the fault.
func (o *taskOrder) expand(list string) ([]record.TaskID, error) {
	var ids []record.TaskID
	for {
		from, to, rest := cutRange(list)
		if from == "" {
			return ids, nil
		}
		first, firstKnown := o.place[from]
		last, lastKnown := o.place[to]
		if !firstKnown || !lastKnown || last < first {
			written := strings.TrimSpace(list[:len(list)-len(rest)])
			return ids, fmt.Errorf("it depends on %q, which is not a task or a range of tasks in this file", written)
		}
		o.expanded += last - first + 1
		if o.expanded > maxDependencies {
			return ids, fmt.Errorf("the file has more than %d dependencies", maxDependencies)
		}
		ids = append(ids, o.ids[first:last+1]...)

		// Skip an aside and the separator.
		rest = strings.TrimLeft(rest, " *_`")
		if strings.HasPrefix(rest, "(") {
			_, rest, _ = strings.Cut(rest, ")")
		}
		list = strings.TrimPrefix(strings.TrimLeft(rest, " ,;&+"), "and ")
	}
}
