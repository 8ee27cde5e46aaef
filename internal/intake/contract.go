package intake

import (
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Contracts returns the contract of each task of a document by its number, and the whole document's under "".
// An error is a fault.Held that the caller prefixes with the file's name.
func Contracts(data []byte) (map[record.TaskID]record.Contract, error) {
	lines, err := documentLines(data)
	if err != nil {
		return nil, err
	}
	all := map[record.TaskID]record.Contract{"": contractOf(lines)}
	f := findTasks(lines)
	for _, t := range f.entries {
		if t.ID == "" {
			continue
		}
		c := contractOf(lines[t.from:t.to])
		// In a document with a Wave Plan, the boxes of a section are the builder's steps, and settle nothing.
		c.Ticked = t.Done && (t.hasBox || !f.hasWavePlan)
		for i := t.from + 1; i < t.to; i++ {
			if err := readPlacement(&c, &lines[i]); err != nil {
				return nil, atLine(i, err)
			}
		}
		all[t.ID] = c
	}
	return all, nil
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
	case l.kind == lineHeading:
		if _, title, isBox := cutLineBox(l.title); isBox {
			return strings.Fields(strings.Replace(l.text, l.title, title, 1))
		}
	}
	text := l.text
	if l.kind == lineItem {
		_, text = cutBullet(text)
	}
	bullet, _ := cutBullet(l.text)
	if _, title, isBox := cutLineBox(l.text); isBox && (l.kind == lineItem || bullet == "") {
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
