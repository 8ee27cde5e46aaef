package intake

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// span is a field or a carry-forward block, on lines[from:to].
type span struct {
	record.BriefPart
	from, to int
	// bullet precedes the label, and written is the value even when it is a placeholder.
	bullet, written string
	// headed says that the label is a heading.
	headed bool
}

// setValue makes what is written the field's value, unless it only stands in for one.
func (s *span) setValue() {
	isUnfilled := isPlaceholder(s.written) || hasChoices(s.Field) && isMenu(s.written)
	if !isUnfilled {
		s.Value = s.written
	}
}

// isFor reports whether the span is a field, by any spelling of its label.
func (s span) isFor(field record.Field) bool {
	return s.Field == field || strings.EqualFold(s.Label, string(field))
}

// spans finds the fields that open with a label, and the carry-forward blocks.
func spans(lines []line) []span {
	var found []span
	for i := 0; i < len(lines); {
		// Amid a paragraph, "scope: ..." is where a sentence happened to wrap,
		// unless it is emphasised or another field has just ended.
		afterField := len(found) > 0 && found[len(found)-1].to == i
		mayBeField := lines[i].opens || afterField || strings.IndexAny(lines[i].text, "*_") == 0

		s, ok := carryForwardAt(lines, i)
		if !ok && mayBeField {
			s, ok = fieldAt(lines, i)
		}
		if !ok {
			i++
			continue
		}
		found = append(found, s)
		i = s.to
	}
	return found
}

// carryForwardAt reads the section under "## Iteration <N> — carry-forward".
func carryForwardAt(lines []line, i int) (span, bool) {
	heading := &lines[i]
	if !heading.isSectionHeading() {
		return span{}, false
	}
	numbered, ok := strings.CutPrefix(words(strings.ReplaceAll(heading.title, "(", " ")), "iteration ")
	afterNumber := strings.TrimLeft(numbered, "0123456789")
	if !ok || afterNumber == numbered || !strings.HasPrefix(afterNumber, " carry forward") {
		return span{}, false
	}
	to := i + 1
	for to < len(lines) && (!lines[to].isSectionHeading() || lines[to].level > heading.level) {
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
	case l.kind == lineText && !l.isIndented():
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
		// A label with no bullet takes the block right below it, such as a list
		// or a fence. While it has no value, blank lines may come between.
		isRightBelow := j == s.to || first == "" && s.to == i+1
		if endsField(l, lines[i].depth, bullet == "" && isRightBelow) {
			break
		}
		s.to = j + 1
	}
	s.written = joinValue(first, lines[i+1:s.to], len(bullet))
	s.setValue()
	return s, true
}

// endsField reports whether l lies past the end of a field that is inside depth
// list items. takesBlock says that a block which opens at l can be its value.
func endsField(l *line, depth int, takesBlock bool) bool {
	if l.opens && l.depth > depth {
		return false
	}
	if _, label, _, _ := labelAt(l); fieldOf(label) != "" {
		return true
	}
	return l.opens && (!takesBlock || l.kind == lineHeading || l.kind == lineRule)
}

// hasChoices reports whether a template may list a field's possible values in its place.
func hasChoices(f record.Field) bool {
	return f == record.FieldDisposition || f == record.FieldKind || f == record.FieldDifficulty ||
		f == record.FieldModel
}

// joinValue joins a value's lines, less the indent that puts them in the list item.
func joinValue(first string, rest []line, indent int) string {
	var value strings.Builder
	value.WriteString(first)
	started := first != ""
	for i := range rest {
		text := rest[i].text
		spaces := len(text) - len(strings.TrimLeft(text, " "))
		// A value that starts below its label sets the indent itself.
		if !started && spaces < len(text) {
			started, indent = true, max(indent, spaces)
		}
		if spaces == 0 && indent > 0 {
			text = strings.TrimPrefix(text, "\t")
		} else {
			text = text[min(indent, spaces):]
		}
		value.WriteString("\n" + text)
	}
	return strings.TrimSpace(value.String())
}
