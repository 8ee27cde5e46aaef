package intake

import (
	"errors"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Brief reads brief.md, whose git blob is given. The parts of the result join
// to data. An error is a fault.Held that the caller prefixes with the file's name.
func Brief(data []byte, blob record.ObjectID) (*record.Brief, error) {
	src, err := decode(data, record.MaxBriefSize)
	if err != nil {
		return nil, err
	}
	lines := scan(src)
	b := &record.Brief{Blob: blob, Parts: []record.BriefPart{}}
	if i := titleLine(lines); i >= 0 {
		b.Title = lines[i].title
	}
	at, set := 0, map[record.Field]bool{}
	prose := func(end int) {
		if end > at {
			b.Parts = append(b.Parts, record.BriefPart{Text: src[at:end]})
		}
	}
	for _, s := range spans(lines) {
		prose(lines[s.from].start)
		at = lines[s.to-1].end
		s.Text = src[lines[s.from].start:at]
		if err := s.apply(b, set[s.Field]); err != nil {
			return nil, atLine(s.from, fmt.Errorf("%s: %w", s.Field, err))
		}
		set[s.Field] = set[s.Field] || s.Value != ""
		b.Parts = append(b.Parts, s.BriefPart)
	}
	prose(len(src))
	b.DependsOn, b.StacksOn, b.ConflictsWith = unique(b.DependsOn), unique(b.StacksOn), unique(b.ConflictsWith)
	b.CommitOnly, b.TestFiles, b.Tools = unique(b.CommitOnly), unique(b.TestFiles), unique(b.Tools)
	return b, nil
}

// titleLine returns the index of the first level-1 heading, or -1.
func titleLine(lines []line) int {
	for i := range lines {
		if lines[i].level == 1 && lines[i].depth == 0 {
			return i
		}
	}
	return -1
}

// span is a field or a carry-forward block, on lines[from:to].
type span struct {
	record.BriefPart
	from, to int
	// bullet precedes the label, and written is the value even when it is a placeholder.
	bullet, written string
}

func spans(lines []line) []span {
	var found []span
	for i := 0; i < len(lines); {
		s, ok := carryForwardAt(lines, i)
		// Amid a paragraph, "scope: ..." is where a sentence happened to wrap.
		afterField := len(found) > 0 && found[len(found)-1].to == i
		if l := &lines[i]; !ok && (l.opens || afterField || strings.IndexAny(l.text, "*_") == 0) {
			s, ok = fieldAt(lines, i)
		}
		if !ok {
			i++
			continue
		}
		found, i = append(found, s), s.to
	}
	return found
}

// carryForwardAt reads the section under "## Iteration <N> — carry-forward".
func carryForwardAt(lines []line, i int) (span, bool) {
	if lines[i].kind != lineHeading || lines[i].depth > 0 {
		return span{}, false
	}
	rest, ok := strings.CutPrefix(words(strings.ReplaceAll(lines[i].title, "(", " ")), "iteration ")
	after := strings.TrimLeft(rest, "0123456789")
	if !ok || after == rest || !strings.HasPrefix(after, " carry forward") {
		return span{}, false
	}
	to := i + 1
	for to < len(lines) && (lines[to].kind != lineHeading || lines[to].depth > 0 || lines[to].level > lines[i].level) {
		to++
	}
	return span{BriefPart: record.BriefPart{CarriedForward: true}, from: i, to: to}, true
}

// labelAt reads the label that opens a line. Without a bullet, only a label
// that we know and that stands at the margin makes a field.
func labelAt(l *line) (bullet, label, value string, ok bool) {
	switch {
	case l.kind == lineItem:
		bullet, value = cutBullet(l.text)
		label, value, ok = cutLabel(value)
	case l.kind == lineText && l.text != "" && l.text[0] != ' ' && l.text[0] != '\t':
		label, value, ok = cutLabel(l.text)
		ok = ok && fieldOf(label) != ""
	}
	return bullet, label, value, ok
}

// fieldAt reads the field that starts on line i, with its continuation lines.
func fieldAt(lines []line, i int) (span, bool) {
	bullet, label, first, ok := labelAt(&lines[i])
	if !ok {
		return span{}, false
	}
	s := span{from: i, to: i + 1, bullet: bullet}
	s.Label, s.Field = label, fieldOf(label)
	for j := i + 1; j < len(lines); j++ {
		l := &lines[j]
		if l.blank() {
			continue
		}
		outside := l.opens && l.depth <= lines[i].depth
		if outside || !l.opens {
			// A label with no bullet takes the list or the fence right below it.
			_, next, _, _ := labelAt(l)
			adjoins := bullet == "" && (j == s.to || first == "" && s.to == i+1) && l.kind != lineHeading && l.kind != lineRule
			if next != "" && fieldOf(next) != "" || outside && !adjoins {
				break
			}
		}
		s.to = j + 1
	}
	s.written = joinValue(first, lines[i+1:s.to], len(bullet))
	if !isPlaceholder(s.written) && (!hasChoices(s.Field) || !isMenu(s.written)) {
		s.Value = s.written
	}
	return s, true
}

func hasChoices(f record.Field) bool {
	return f == record.FieldDisposition || f == record.FieldKind || f == record.FieldDifficulty || f == record.FieldModel
}

// joinValue joins a value's lines, less the indent that puts them in the list item.
func joinValue(first string, rest []line, indent int) string {
	var value strings.Builder
	value.WriteString(first)
	for i := range rest {
		text := rest[i].text
		body := strings.TrimLeft(text, " ")
		if first == "" && body != "" {
			first, indent = body, max(indent, len(text)-len(body))
		}
		if body == text && indent > 0 {
			text = strings.TrimPrefix(text, "\t")
		} else {
			text = text[min(indent, len(text)-len(body)):]
		}
		value.WriteByte('\n')
		value.WriteString(text)
	}
	return strings.TrimSpace(value.String())
}

// apply fills in what the product acts on. Lists add up over repeated fields,
// so that none is silently dropped; of other fields the first that is set counts.
func (s *span) apply(b *record.Brief, repeated bool) (err error) {
	switch s.Field {
	case record.FieldDependsOn:
		b.DependsOn, err = appendIDs(b.DependsOn, s.written)
	case record.FieldStacksOn:
		b.StacksOn, err = appendIDs(b.StacksOn, s.written)
	case record.FieldConflictsWith:
		b.ConflictsWith, err = appendIDs(b.ConflictsWith, s.written)
	}
	if s.Value == "" {
		return err
	}
	switch s.Field {
	case record.FieldTarget:
		if !repeated {
			b.Repo, b.Branch, err = target(s.Value)
		}
	case record.FieldDisposition:
		if !repeated {
			b.NoChange = noChangeClass(s.Value)
		}
	case record.FieldAcceptance:
		if repeated {
			return errors.New("it is given twice; join the commands with &&")
		}
		b.Acceptance, err = command(s.Value)
	case record.FieldCommitOnly:
		b.CommitOnly, err = appendPaths(b.CommitOnly, s.Value)
	case record.FieldTestFile:
		b.TestFiles = append(b.TestFiles, testFiles(s.Value)...)
	case record.FieldExternal:
		b.Tools = append(b.Tools, tools(s.Value)...)
	}
	return err
}
