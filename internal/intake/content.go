package intake

import (
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// HasContent reports whether Markdown says more than a template or a placeholder does.
func HasContent(data []byte) (bool, error) {
	o, err := Outline(data)
	if err != nil {
		return false, err
	}
	return o.Filled || slices.ContainsFunc(o.Sections, func(s record.Section) bool { return s.Filled }), nil
}

// hasContent reports whether lines say anything: comments, hints in angle
// brackets, promises such as TODO, bare labels and a table's header do not.
func hasContent(lines []line) bool {
	// A comment or a hint may span lines, so all from the first "<" on is judged together.
	var undecided strings.Builder
	for i := range lines {
		for cell := range strings.SplitSeq(withoutScaffolding(lines, i), "|") {
			hasSubstance := strings.ContainsAny(cell, "<>") || strings.TrimFunc(cell, notAlnum) != ""
			if isPromise(cell) || !hasSubstance {
				continue
			}
			if undecided.Len() == 0 && !strings.Contains(cell, "<") {
				return true
			}
			undecided.WriteString(cell + "\n")
		}
	}
	text := withoutComments(undecided.String())
	return !isPlaceholder(text) && strings.ContainsFunc(text, unicode.IsLetter)
}

// withoutScaffolding returns line i without what a template would bring: rules,
// fences, a table's header, bullets, boxes and labels that have no value.
func withoutScaffolding(lines []line, i int) string {
	text := strings.TrimLeft(lines[i].text, " \t>")
	isTableHeader := i+1 < len(lines) && strings.Contains(text, "|") && isTableRule(lines[i+1].text)
	if lines[i].kind == lineRule || isTableHeader || opensFence(text) {
		return ""
	}
	_, text = cutBullet(text)
	if _, title, ok := cutBox(text); ok {
		_, text = cutTaskID(title)
	}
	label, value, ok := cutLabel(text)
	if !ok {
		return text
	}
	if isPromise(label) || isPlaceholder(value) || fieldOf(label) == record.FieldDependsOn {
		// Keep only what may open a comment.
		if opening := strings.Index(value, "<"); opening >= 0 {
			return value[opening:]
		}
		return ""
	}
	return text
}

// opensWithNone reports whether the first line of prose is a word such as "None" or "N/A".
func opensWithNone(lines []line) bool {
	for i := range lines {
		if l := &lines[i]; l.isProse() && !l.blank() {
			_, text := cutBullet(l.text)
			// saysNone also takes a dash, which is no answer here.
			return hasPrefixFold(strings.TrimLeft(text, "*_"), "n") && saysNone(text)
		}
	}
	return false
}
