package intake

import (
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Contracts returns the contract of each task of a document by its number, and the whole document's under "".
// An error is a fault.Held that the caller prefixes with the file's name.
func Contracts(data []byte) (map[record.TaskID]record.Contract, error) {
	src, err := decode(data, record.MaxDocumentSize)
	if err != nil {
		return nil, err
	}
	_, body := cutFrontMatter(withLF(src))
	lines := scan(body)
	all := map[record.TaskID]record.Contract{"": contractOf(lines)}
	for _, t := range taskExtents(lines) {
		if _, repeated := all[t.number]; repeated {
			continue
		}
		c := contractOf(lines[t.from:t.to])
		c.Ticked = t.ticked
		for i := t.from + 1; i < t.to; i++ {
			if err := readPlacement(&c, &lines[i]); err != nil {
				return nil, atLine(i, err)
			}
		}
		all[t.number] = c
	}
	return all, nil
}

// taskExtent says that a task stands on lines[from:to].
type taskExtent struct {
	number   record.TaskID
	from, to int
	ticked   bool
}

// taskExtents finds the "Task N" sections, or else the outermost boxes.
func taskExtents(lines []line) []taskExtent {
	var found []taskExtent
	for i := 0; i < len(lines); i++ {
		l := &lines[i]
		if l.kind != lineHeading || !strings.HasPrefix(words(l.title), "task ") {
			continue
		}
		if number, _ := cutTaskID(l.title); number != "" {
			found = append(found, taskExtent{number: number, from: i, to: sectionEnd(lines, i)})
			i = found[len(found)-1].to - 1
		}
	}
	if len(found) > 0 {
		return found
	}
	boxes, _ := findBoxes(lines)
	numberIfUnnumbered(boxes)
	for _, box := range boxes {
		if !box.Nested {
			from := box.Line - 1
			found = append(found, taskExtent{number: box.ID, from: from, to: boxEnd(lines, from), ticked: box.Done})
		}
	}
	return found
}

// boxEnd returns the index of the first line past the list item that lines[at] opens.
func boxEnd(lines []line, at int) int {
	end := at + 1
	for end < len(lines) && (!lines[end].opens || lines[end].depth > lines[at].depth) {
		end++
	}
	return end
}

func contractOf(lines []line) record.Contract {
	var text strings.Builder
	var meaning []string
	for i := range lines {
		l := &lines[i]
		text.WriteString(l.text + "\n")
		meaning = append(meaning, meaningOf(l)...)
	}
	return record.Contract{
		Text:   strings.Trim(text.String(), "\n"),
		Digest: record.AddList(record.NewFields("contract"), meaning).Digest(),
	}
}

// meaningOf returns what of a line is part of a contract: code as it stands, and of prose the words.
func meaningOf(l *line) []string {
	label, _ := taskLabelAt(l)
	switch {
	case l.blank(), l.kind == lineRule, label == tierLabel:
		return nil
	case l.kind == lineCode:
		return []string{strings.TrimRight(l.text, " \t")}
	case l.kind != lineItem:
		return strings.Fields(l.text)
	}
	_, text := cutBullet(l.text)
	if _, title, isBox := cutBox(text); isBox {
		text = title
	}
	return strings.Fields(text)
}

// readPlacement reads a line that says which tier builds a task, or in which repository.
func readPlacement(c *record.Contract, l *line) error {
	if !l.isProse() {
		return nil
	}
	_, text := cutBullet(l.text)
	label, value, _ := cutLabel(text)
	switch words(label) {
	case "tier":
		c.Tier = record.ModelTier(words(value))
		return among("Tier", c.Tier, record.ModelTiers...)
	case "repo", "repository":
		name := strings.Trim(withoutAsides(withoutComments(value)), " `*.")
		if name == "" || strings.Contains(name, " ") {
			return nil // It is a sentence.
		}
		if !record.IsRepo(name) {
			return fmt.Errorf("%.60q is not a repository; write Repo: owner/name", name)
		}
		c.Repo = name
	}
	return nil
}

// TaskWork returns the tasks of a document, which may be nil, that a loop's brief names.
func TaskWork(o *record.Outline, brief *record.Brief) record.TaskWork {
	if o == nil {
		return record.TaskWork{}
	}
	// A number that the document no longer has ends the list, and the tasks after it stay open.
	named, _ := orderOf(o.Tasks).expand(strings.ToLower(brief.Get(record.FieldTasks)))
	return record.TaskWork{Tasks: named, Contract: brief.Get(record.FieldContract)}
}

// withContracts gives each outermost box the digest of its contract.
func withContracts(boxes []record.Task, lines []line) []record.Task {
	for i := range boxes {
		if !boxes[i].Nested {
			from := boxes[i].Line - 1
			boxes[i].Contract = contractOf(lines[from:boxEnd(lines, from)]).Digest
		}
	}
	return boxes
}
