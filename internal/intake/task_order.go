package intake

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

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
		order.add(t.ID)
	}
	return order
}

func (o *taskOrder) add(id record.TaskID) {
	if _, repeated := o.place[id]; id != "" && !repeated {
		o.place[id] = len(o.ids)
		o.ids = append(o.ids, id)
	}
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

// dependencies are what a task's text says that it waits for.
type dependencies struct {
	tasks []record.TaskID
	// whole says that "Depends on" lists them, if only as "none", and labelled that a colon follows it.
	whole, labelled bool
	// afterAll says that it names more than tasks, as "all" and "1 and the store" do.
	afterAll bool
}

// otherDependencyLabel matches the labels that other tools use for some of what a task waits for.
var otherDependencyLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:depends|dependency|dependencies|deps|prerequisites?)[*_]*:|blocked by[*_]*:?|` +
		`\((?:after|requires|needs):?`)
})

// readDependencies reads "Depends on: 1, 3–5" and "depends on T2" wherever they
// stand in a task's unwrapped, lower-case text. Without the colon, words that
// name no task are only a sentence.
func (o *taskOrder) readDependencies(text string) (said dependencies, err error) {
	for _, list := range otherDependencyLabel().Split(text, -1)[1:] {
		ids, _ := o.expand(list) // Such a label may as well list libraries and their versions.
		said.tasks = append(said.tasks, ids...)
	}
	for _, rest := range strings.Split(text, "depends on")[1:] {
		list := strings.TrimLeft(rest, " *_:")
		hasColon := strings.Contains(rest[:len(rest)-len(list)], ":")
		if hasColon {
			list, said.labelled = joinSubBullets(list), true
		}
		firstTask, _ := cutNumber(list)
		word, _, _ := strings.Cut(list, " ")
		word = strings.Trim(word, "*_`.,;()")
		switch {
		case firstTask != "":
			ids, more, err := o.cutList(list)
			said.tasks = append(said.tasks, ids...)
			if err != nil {
				return said, err
			}
			said.whole, said.afterAll = true, said.afterAll || more
		case word == "none", word == "nothing", word == "n/a":
			said.whole = true
		case hasColon && (word == "" || word == "—" || word == "–" || word == "-"):
			said.whole = true
		case meansAllAbove(list):
			said.afterAll = true
		case hasColon && !strings.HasPrefix(word, "<"):
			value, _, _ := strings.Cut(list, " . ")
			return said, fmt.Errorf(
				"cannot read %.40q as tasks; write Depends on: none, all, or numbers such as 1, 3–5",
				value,
			)
		}
	}
	said.tasks = unique(said.tasks)
	return said, nil
}

// meansAllAbove reports whether a list opens with words such as "all", "the previous task" or "Phase 2".
func meansAllAbove(list string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(words(list[:min(len(list), maxLabel)]), "the "), " ")
	return slices.Contains([]string{
		"all", "every", "everything", "above", "previous", "preceding", "prior", "earlier", "phase", "phases",
	}, first)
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
	ids, _, err := o.cutList(list)
	return ids, err
}

// cutList is expand, and also reports whether the list goes on in words, as "1, 2 and the store" does.
func (o *taskOrder) cutList(list string) (ids []record.TaskID, more bool, err error) {
	for {
		from, to, rest := cutRange(list)
		if from == "" {
			return ids, more, nil
		}
		first, firstKnown := o.place[from]
		last, lastKnown := o.place[to]
		if !firstKnown || !lastKnown || last < first {
			written := strings.TrimSpace(list[:len(list)-len(rest)])
			return ids, false, fmt.Errorf(
				"it depends on %q, which is not a task or a range of tasks in this file",
				written,
			)
		}
		o.expanded += last - first + 1
		if o.expanded > maxDependencies {
			return ids, false, fmt.Errorf("the file has more than %d dependencies", maxDependencies)
		}
		ids = append(ids, o.ids[first:last+1]...)

		// Skip an aside and the separator.
		rest = strings.TrimLeft(rest, " *_`")
		if strings.HasPrefix(rest, "(") {
			_, rest, _ = strings.Cut(rest, ")")
		}
		rest = strings.TrimLeft(rest, " ")
		list = strings.TrimPrefix(strings.TrimLeft(rest, " ,;&+/"), "and ")
		more = list != rest && !strings.HasPrefix(rest, ";") && strings.IndexFunc(list, unicode.IsLetter) == 0
	}
}
