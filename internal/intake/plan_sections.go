package intake

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxSummary keeps a desc a pointer: a longer first sentence is left out.
const maxSummary = 160

// planTask returns an entry as a plan's task, with no wave yet.
func (f *taskFile) planTask(e *entry) (record.PlanTask, error) {
	t := record.PlanTask{Line: e.Line, Pointer: record.Pointer{
		Number: e.ID, Name: e.Title, Acceptance: e.Acceptance, CommitOnly: e.Files,
	}}
	if !e.isHeading {
		return t, nil
	}
	err := readSection(&t, f.lines[:e.to], e.from+1)
	return t, err
}

// sectionEnd returns the index of the first line after the section whose heading is lines[at].
func sectionEnd(lines []line, at int) int {
	end := at + 1
	for end < len(lines) && (lines[end].kind != lineHeading || lines[end].level > lines[at].level) {
		end++
	}
	return end
}

// taskLabel says what a labelled line of a task's section holds.
type taskLabel int

const (
	noLabel taskLabel = iota
	summaryLabel
	acceptanceLabel
	filesLabel
	tierLabel
	// otherLabel is a brief's field that a plan does not use. It still ends the value above it.
	otherLabel
)

func taskLabelAt(l *line) (label taskLabel, value string) {
	if !l.isProse() {
		return noLabel, ""
	}
	_, text := cutBullet(l.text)
	written, value, _ := cutLabel(text)
	field, name := fieldOf(written), words(written)
	switch {
	case field == record.FieldDefect, name == "summary":
		return summaryLabel, value
	case field == record.FieldAcceptance:
		return acceptanceLabel, value
	case field == record.FieldCommitOnly, name == "files", name == "file":
		return filesLabel, value
	case name == "tier":
		return tierLabel, value
	case field != "":
		return otherLabel, value
	}
	return noLabel, ""
}

// readSection reads a task's labelled lines from lines[from:], and takes the
// first sentence of its prose as the summary.
func readSection(t *record.PlanTask, lines []line, from int) error {
	hasSummary := false
	for i := from; i < len(lines); i++ {
		l := &lines[i]
		label, first := taskLabelAt(l)
		if label == noLabel {
			opensParagraph := l.kind == lineText && l.opens && l.depth == 0
			if !opensParagraph {
				continue
			}
			label, first = summaryLabel, l.text
		}
		last := lastLineOfValue(lines, i, label, first)
		bullet, _ := cutBullet(l.text)
		value := joinValue(first, lines[i+1:last+1], len(bullet))

		var err error
		switch {
		case label == acceptanceLabel && value != "":
			t.Acceptance, err = command(withoutFullStop(value))
		case label == filesLabel:
			t.CommitOnly, err = taskFiles(t.CommitOnly, value)
		case label == tierLabel:
			t.Tier = record.ModelTier(words(value))
			err = among("Tier", t.Tier, record.ModelTiers...)
		case label == summaryLabel && !hasSummary:
			t.Summary, hasSummary = firstSentence(value), true
		}
		if err != nil {
			return atLine(i, err)
		}
		i = last
	}
	return nil
}

// lastLineOfValue returns the index of the last line of the value that starts, as first, on lines[at].
func lastLineOfValue(lines []line, at int, label taskLabel, first string) int {
	// A label with no bullet and nothing after it takes the list or the fence below it.
	takesBlock := first == "" && lines[at].kind != lineItem
	// Below a command or a list of files that is whole, a line of text is prose.
	isWhole := label != summaryLabel && looksWhole(first)

	last := at
	for i := at + 1; i < len(lines); i++ {
		l := &lines[i]
		if l.blank() {
			continue
		}
		if startsLabelOrBox(l) || isWhole && i == at+1 && !l.opens {
			break
		}
		isInside := !l.opens || l.depth > lines[at].depth
		startsBlock := last == at && (l.kind == lineItem || l.kind == lineCode)
		continuesList := l.kind == lineItem && i == last+1
		belongs := isInside || takesBlock && (startsBlock || continuesList)
		if !belongs {
			break
		}
		last = i
	}
	return last
}

// looksWhole reports whether a value's first line leaves no code span, list or shell command unfinished.
func looksWhole(first string) bool {
	return first != "" && strings.Count(first, "`")%2 == 0 && !strings.ContainsAny(first[len(first)-1:], ",\\&|")
}

func startsLabelOrBox(l *line) bool {
	label, _ := taskLabelAt(l)
	_, _, isBox := cutLineBox(l.text)
	return label != noLabel || isBox
}

// withoutFullStop drops a full stop that follows a word. The dots of "go test ./..." follow none.
func withoutFullStop(text string) string {
	bare := strings.TrimSuffix(text, ".")
	if bare == "" || notAlnum(rune(bare[len(bare)-1])) {
		return text
	}
	return bare
}

// firstSentence returns a summary for a desc, or "" if the text starts with none that is fit for one.
func firstSentence(text string) string {
	oneLine := strings.Join(strings.Fields(withoutComments(text)), " ")
	sentence, _, _ := strings.Cut(oneLine, ". ")
	sentence = strings.TrimRight(sentence, ".:")
	isTable := strings.HasPrefix(sentence, "|")
	hasClause := min(clauseAt(sentence, acceptanceClause), clauseAt(sentence, commitOnlyClause)) < len(sentence)
	if sentence == "" || len(sentence) > maxSummary || isTable || hasClause {
		return ""
	}
	return sentence + "."
}
