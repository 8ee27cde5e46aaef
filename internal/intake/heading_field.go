package intake

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// describing lists the fields that say what the work is. Only a person can give them.
var describing = []record.Field{record.FieldDefect, record.FieldSuccess, record.FieldScope}

// briefSpans finds a brief's fields and carry-forward blocks. Headings are fields only in a brief that its
// labelled lines do not describe. In one that they do, a heading such as "Acceptance" opens prose, and
// taking it for a field would change what somebody has accepted.
func briefSpans(lines []line) []span {
	labelled := spans(lines)
	if !slices.ContainsFunc(describing, func(f record.Field) bool { return !gives(labelled, f) }) {
		return labelled
	}
	headed := headingSpans(lines, labelled)
	all, next := slices.Clone(headed), 0
	for _, s := range labelled {
		for next < len(headed) && headed[next].to <= s.from {
			next++
		}
		if next == len(headed) || s.from < headed[next].from {
			all = append(all, s)
		}
	}
	slices.SortFunc(all, func(a, b span) int { return a.from - b.from })

	// A form's question only stands in for a field: "Summary" yields to "Defect", wherever that is.
	standsIn := func(s span) bool { return s.headed && fieldOf(s.Label) == "" }
	own := slices.DeleteFunc(slices.Clone(all), standsIn)
	for _, field := range describing {
		if gives(own, field) {
			all = slices.DeleteFunc(all, func(s span) bool { return standsIn(s) && s.Field == field })
		}
	}
	return all
}

// IsForm reports whether a brief gives its Defect under a heading, as an issue form does.
func IsForm(data []byte) bool {
	return slices.ContainsFunc(briefSpans(scan(string(data))), func(s span) bool {
		return s.headed && s.Field == record.FieldDefect && s.Value != ""
	})
}

// gives reports whether one of the spans sets a field.
func gives(spans []span, field record.Field) bool {
	return slices.ContainsFunc(spans, func(s span) bool { return s.Field == field && s.Value != "" })
}

// headingSpans reads the headings that name a field. Each runs to the next heading that is not
// below it, or to the next field of any spelling.
func headingSpans(lines []line, labelled []span) []span {
	taken := make([]bool, len(lines))
	for _, s := range labelled {
		for i := s.from; i < s.to; i++ {
			taken[i] = s.Field != "" || s.CarriedForward
		}
	}
	title := loneTitle(lines)
	var found []span
	for i := range lines {
		label, level := headingAt(&lines[i])
		field := headingField(label)
		if field == "" || taken[i] || i == title {
			continue
		}
		to := i + 1
		for ; to < len(lines) && !taken[to]; to++ {
			if other, below := headingAt(&lines[to]); other != "" && (below <= level || headingField(other) != "") {
				break
			}
		}
		s := span{from: i, to: to, headed: true, written: answerIn(lines[i+1 : to])}
		s.Label, s.Field = label, field
		s.setValue()
		found = append(found, s)
	}
	return found
}

// loneTitle returns the index of the level-1 heading if there is only one, which names the brief. Otherwise it is -1.
func loneTitle(lines []line) int {
	i := titleLine(lines)
	if titleLine(lines[i+1:]) >= 0 {
		return -1
	}
	return i
}

// boldLevel ranks a line that is all bold below every true heading. GitHub's own issue templates use such lines.
const boldLevel = 7

// headingAt returns the label and level of a heading. For any other line the label is empty.
func headingAt(l *line) (label string, level int) {
	label, level = l.title, l.level
	if !l.isSectionHeading() {
		label, level = strings.TrimSpace(l.text), boldLevel
		isBold := strings.HasPrefix(label, "**") && strings.HasSuffix(label, "**") && strings.Count(label, "**") == 2
		if !isBold || l.kind != lineText || l.isIndented() {
			return "", 0
		}
	}
	return strings.Trim(withoutComments(label), " *_:"), level
}

// answerIn returns the text below a heading, without the rules around it and the comments that a template
// puts above it. What GitHub writes for a question that was left blank is no answer.
func answerIn(body []line) string {
	isFrame := func(l *line) bool { return l.blank() || l.kind == lineRule }
	for len(body) > 0 && isFrame(&body[0]) {
		body = body[1:]
	}
	for len(body) > 0 && isFrame(&body[len(body)-1]) {
		body = body[:len(body)-1]
	}
	text := joinValue("", body, 0)
	for strings.HasPrefix(text, "<!--") {
		_, text, _ = strings.Cut(text, "-->")
		text = strings.TrimSpace(text)
	}
	if strings.EqualFold(strings.Trim(text, "_*"), "No response") {
		return ""
	}
	return text
}

// headingField returns the field that a heading names, or "". Beside our own labels it knows those
// that bug reports, feature requests and pull request templates commonly have.
func headingField(label string) record.Field {
	switch words(label) {
	case "description", "summary", "problem", "the problem", "problem statement", "problem description",
		"describe the bug", "bug description", "describe the problem", "describe the issue", "issue description",
		"what happened", "what went wrong", "what is the problem", "situation",
		"current behavior", "current behaviour", "actual behavior", "actual behaviour", "actual result",
		"motivation", "motivation and context", "why", "use case", "feature description", "describe the feature",
		"describe the feature or problem you d like to solve", "is your feature request related to a problem",
		"is your feature request related to a problem please describe":
		return record.FieldDefect
	case "expected behavior", "expected behaviour", "expected result", "expected results", "expected outcome",
		"expected vs actual", "expected vs actual behavior", "expected vs actual behaviour",
		"what did you expect", "what did you expect to happen", "what should happen", "what is the expected behavior",
		"desired behavior", "desired behaviour", "solution", "proposed solution", "expected solution",
		"describe the solution you d like", "definition of done",
		"test plan", "how to test", "how has this been tested":
		return record.FieldSuccess
	case "in scope", "changes", "what changes", "what changed", "changes made", "proposed changes",
		"affected area", "affected areas", "affected component", "affected components":
		return record.FieldScope
	}
	return fieldOf(label)
}
