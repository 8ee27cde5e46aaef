package intake

import (
	"regexp"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// ChildBrief is one section of a split proposal.
type ChildBrief struct {
	// Name is the heading, in lower case, with hyphens and without its number.
	Name string
	// Text is the section as a brief of its own.
	Text []byte
}

// Proposal reads a split proposal: a heading for each child, with its brief
// below. A section with no field is a remark. An error is a fault.Held that
// the caller prefixes with the file's name.
func Proposal(data []byte) ([]ChildBrief, error) {
	src, err := decode(data, record.MaxDocumentSize)
	if err != nil {
		return nil, err
	}
	lines := scan(src)
	// The children are at the highest level of heading that yields several.
	for level := 1; level <= 6; level++ {
		if children := childrenAt(src, lines, level); len(children) > 1 {
			return children, nil
		}
	}
	return nil, fault.Heldf(
		"it must propose at least two children: for each, a heading such as ## parser with the fields of a brief below it",
	)
}

// childrenAt returns the sections under headings of one level that have a field.
func childrenAt(src string, lines []line, level int) []ChildBrief {
	var children []ChildBrief
	endsSection := func(l line) bool { return l.isSectionHeading() && l.level <= level }
	for i, heading := range lines {
		if !heading.isSectionHeading() || heading.level != level {
			continue
		}
		body := lines[i+1:]
		if end := slices.IndexFunc(body, endsSection); end >= 0 {
			body = body[:end]
		}
		for len(body) > 0 && (body[0].kind == lineRule || body[0].blank()) {
			body = body[1:]
		}
		if !slices.ContainsFunc(spans(body), func(s span) bool { return s.Field != "" }) {
			continue
		}
		text := strings.TrimRight(withLF(src[body[0].start:body[len(body)-1].end]), " \t\n")
		children = append(children, ChildBrief{
			Name: childName(heading.title),
			Text: []byte("# " + heading.title + "\n\n" + text + "\n"),
		})
	}
	return children
}

// childName gives "the-parser" for "Child 2: The parser".
func childName(title string) string {
	title = regexp.MustCompile(`^(\pL+ )?\d+[.):] +`).ReplaceAllString(title, "")
	isSeparator := func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') }
	return strings.Join(strings.FieldsFunc(strings.ToLower(title), isSeparator), "-")
}
