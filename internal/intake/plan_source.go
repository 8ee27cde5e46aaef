package intake

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxSummary keeps a desc a pointer: a longer first sentence is left out.
const maxSummary = 160

// PlanTasks reads the tasks of the document at file: its "### Task N" sections
// and Wave Plan table, or else its task boxes. Tier is set only where the
// document names one. An error is a fault.Held that the caller prefixes with file.
func PlanTasks(file string, data []byte) ([]record.PlanTask, error) {
	src, err := decode(data, record.MaxDocumentSize)
	if err != nil {
		return nil, err
	}
	_, body := cutFrontMatter(withLF(src))
	lines := scan(body)
	found, err := taskSections(lines)
	switch {
	case err != nil:
	case len(found) > 0:
		err = copyWaves(lines, found)
	default:
		found, err = boxedTasks(tasks(lines))
	}
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fault.Heldf(`it has no task; write "### Task 1: Name" sections, or "- [ ] 1. Name" boxes`)
	}
	seen := map[record.TaskID]bool{}
	for i := range found {
		t := &found[i]
		if seen[t.Number] {
			return nil, atLine(t.Line-1, fmt.Errorf("there is already a task %s", t.Number))
		}
		seen[t.Number] = true
		t.ID, t.Seat, t.Document = "t"+string(t.Number), record.SeatCoder, file
		t.Desc = t.String()
		if back, err := Desc(t.Desc); err != nil || back.Document != file || back.Acceptance != t.Acceptance || !slices.Equal(back.CommitOnly, t.CommitOnly) {
			return nil, atLine(t.Line-1, errors.New("its Acceptance or Files would not read back from a desc; move the command into a script"))
		}
	}
	return found, nil
}

func taskSections(lines []line) ([]record.PlanTask, error) {
	var found []record.PlanTask
	for i := 0; i < len(lines); i++ {
		l := &lines[i]
		if l.kind != lineHeading || !strings.HasPrefix(words(l.title), "task ") {
			continue
		}
		t := record.PlanTask{Line: i + 1}
		if t.Number, t.Name = cutTaskID(l.title); t.Number == "" {
			continue
		}
		t.Name = strings.TrimSpace(strings.ReplaceAll(t.Name, "**", ""))
		end := i + 1
		for end < len(lines) && (lines[end].kind != lineHeading || lines[end].level > l.level) {
			end++
		}
		if err := readSection(&t, lines[:end], i+1); err != nil {
			return nil, err
		}
		found, i = append(found, t), end-1
	}
	return found, nil
}

// readSection reads a task's labelled lines, and takes the first sentence of its prose as the summary.
func readSection(t *record.PlanTask, lines []line, from int) (err error) {
	labelOf := func(l *line) (label, value string) {
		_, text := cutBullet(l.text)
		label, value, _ = cutLabel(text)
		if l.kind > lineItem {
			return "", ""
		} else if field := fieldOf(label); field != "" {
			return string(field), value
		} else if label = words(label); slices.Contains([]string{"files", "file", "tier", "summary"}, label) {
			return label, value
		}
		return "", ""
	}
	summarized := false
	for i := from; i < len(lines); i++ {
		l, at := &lines[i], i
		label, value := labelOf(l)
		if label == "" && (l.kind != lineText || !l.opens || l.depth > 0) {
			continue
		}
		if label == "" {
			value = l.text
		}
		// A label with nothing after it takes the list or the fence below it.
		below, item := value == "", l.kind == lineItem
		for j := i + 1; j < len(lines); j++ {
			next := &lines[j]
			if next.blank() {
				continue
			}
			_, box := cutBullet(next.text)
			_, _, isBox := cutBox(box)
			inside := !next.opens || next.depth > l.depth || below && !item && (next.kind == lineItem && j == i+1 || i == at && (next.kind == lineItem || next.kind == lineCode))
			// Below a command or a list of files that is whole, a line of text is prose.
			whole := value != "" && j == at+1 && !next.opens && label != "" && label != "summary" && label != string(record.FieldDefect) &&
				strings.Count(value, "`")%2 == 0 && !strings.ContainsAny(value[len(value)-1:], ",\\&|")
			if other, _ := labelOf(next); other != "" || isBox || !inside || whole {
				break
			}
			i = j
		}
		bullet, _ := cutBullet(l.text)
		value = joinValue(value, lines[at+1:i+1], len(bullet))
		switch label {
		case string(record.FieldAcceptance):
			if value != "" {
				// The full stop of a sentence follows a word, and the dots of "go test ./..." do not.
				if bare := strings.TrimSuffix(value, "."); bare != "" && !notAlnum(rune(bare[len(bare)-1])) {
					value = bare
				}
				t.Acceptance, err = command(value)
			}
		case "files", "file", string(record.FieldCommitOnly):
			t.CommitOnly, err = taskFiles(t.CommitOnly, value)
		case "tier":
			t.Tier = record.ModelTier(words(value))
			err = among("Tier", t.Tier, record.ModelTiers...)
		case "", "summary", string(record.FieldDefect):
			if !summarized {
				t.Summary, summarized = firstSentence(value), true
			}
		}
		if err != nil {
			return atLine(at, err)
		}
	}
	return nil
}

// taskFiles reads a Files list, whose entries may be like "Modify: `a.go:12-30`".
func taskFiles(paths []string, value string) (_ []string, err error) {
	for _, entry := range entries(value) {
		if _, rest, ok := cutLabel(entry); ok {
			entry = rest
		}
		// An aside follows a space. Other brackets are part of a path, as in app/(auth)/page.tsx.
		parts := strings.Split(entry, " (")
		for i := 1; i < len(parts); i++ {
			_, parts[i], _ = strings.Cut(parts[i], ")")
		}
		if entry = strings.TrimSpace(strings.Join(parts, "")); entry == "" {
			continue
		} else if strings.Contains(entry, "/(") && !strings.Contains(entry, "`") {
			entry = "`" + strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimSuffix(entry, "."), ",", " ")), "` `") + "`"
		}
		if paths, err = appendPaths(paths, entry); err != nil {
			return nil, err
		}
	}
	for i, p := range paths {
		if name, span, ok := strings.Cut(p, ":"); ok && strings.Trim(span, "0123456789-–,L") == "" {
			paths[i] = name
		}
	}
	return unique(paths), nil
}

func firstSentence(text string) string {
	text, _, _ = strings.Cut(strings.Join(strings.Fields(withoutComments(text)), " "), ". ")
	text = strings.TrimRight(text, ".:")
	if text == "" || len(text) > maxSummary || strings.HasPrefix(text, "|") || min(clauseAt(text, "acceptance:"), clauseAt(text, "commit only:")) < len(text) {
		return ""
	}
	return text + "."
}

// copyWaves gives each task the wave that the Wave Plan table gives it.
func copyWaves(lines []line, found []record.PlanTask) error {
	order := taskOrder{place: map[record.TaskID]int{}, budget: maxDependencies}
	for i, t := range found {
		order.place[t.Number], order.ids = i, append(order.ids, t.Number)
	}
	cells := func(l *line) []string { return strings.Split(strings.Trim(l.text, "| \t"), "|") }
	column := func(l *line, name string) int {
		return slices.IndexFunc(cells(l), func(cell string) bool { return strings.HasPrefix(words(cell), name) })
	}
	at := 1
	for at < len(lines) && (lines[at].kind == lineCode || !isTableRule(lines[at].text) || min(column(&lines[at-1], "wave"), column(&lines[at-1], "task")) < 0) {
		at++
	}
	if at >= len(lines) {
		return fault.Heldf("it has no Wave Plan; add a table with the columns Wave and Tasks")
	}
	waves, numbers := column(&lines[at-1], "wave"), column(&lines[at-1], "task")
	placed := make([]bool, len(found))
	for at++; at < len(lines) && strings.Contains(lines[at].text, "|"); at++ {
		row := append(cells(&lines[at]), make([]string, max(waves, numbers))...)
		number, _ := cutNumber(strings.TrimLeft(strings.ToLower(row[waves]), " *_`wave"))
		wave, err := strconv.Atoi(string(number))
		if err != nil {
			return atLine(at, fmt.Errorf("cannot read %.40q as the number of a wave", strings.TrimSpace(row[waves])))
		}
		var listed record.Task
		for part := range strings.FieldsFuncSeq(withoutAsides(strings.ToLower(row[numbers])), func(r rune) bool { return r == ',' || r == ';' }) {
			if err := order.references(&listed, part); err != nil {
				return atLine(at, fmt.Errorf("wave %d has %.40q, which is not a task or a range of tasks in this file", wave, strings.TrimSpace(part)))
			}
		}
		for _, id := range listed.DependsOn {
			i := order.place[id]
			if placed[i] && found[i].Wave != wave {
				return atLine(at, fmt.Errorf("task %s is already in wave %d", id, found[i].Wave))
			}
			found[i].Wave, placed[i] = wave, true
		}
	}
	for _, t := range found {
		if !placed[order.place[t.Number]] {
			return atLine(t.Line-1, fmt.Errorf("task %s is in no wave of the Wave Plan", t.Number))
		}
	}
	return nil
}

// boxedTasks makes a task of each outermost box, in the first wave after all
// that it depends on. A box that does not say comes after every box above it.
func boxedTasks(boxes []record.Task) ([]record.PlanTask, error) {
	var (
		found []record.PlanTask
		outer []record.Task
		place = map[record.TaskID]int{}
	)
	for _, box := range boxes {
		if box.Problem != "" {
			return nil, atLine(box.Line-1, errors.New(box.Problem))
		}
		if last := len(outer) - 1; box.Nested && last >= 0 {
			outer[last].DependsOn, place[box.ID] = append(outer[last].DependsOn, box.DependsOn...), last
			continue
		}
		if box.ID == "" {
			return nil, atLine(box.Line-1, errors.New("this task has no number, and others have"))
		}
		place[box.ID], outer = len(outer), append(outer, box)
		found = append(found, record.PlanTask{Line: box.Line, Pointer: record.Pointer{
			Number: box.ID, Name: box.Title, Acceptance: box.Acceptance, CommitOnly: box.Files,
		}})
	}
	// Tasks are placed from the top, so highest covers all above the one in hand.
	highest := 0
	var waveOf func(i int) (int, error)
	waveOf = func(i int) (int, error) {
		if found[i].Wave < 0 {
			return 0, atLine(found[i].Line-1, fmt.Errorf("task %s depends on itself, through others", found[i].Number))
		}
		if found[i].Wave > 0 {
			return found[i].Wave, nil
		}
		found[i].Wave = -1
		after := 0
		if !outer[i].Ordered {
			after = highest
		}
		for _, id := range outer[i].DependsOn {
			if place[id] == i && id != outer[i].ID {
				continue // One of its steps follows another.
			}
			wave, err := waveOf(place[id])
			if err != nil {
				return 0, err
			}
			after = max(after, wave)
		}
		found[i].Wave = after + 1
		return after + 1, nil
	}
	for i := range found {
		wave, err := waveOf(i)
		if err != nil {
			return nil, err
		}
		highest = max(highest, wave)
	}
	return found, nil
}
