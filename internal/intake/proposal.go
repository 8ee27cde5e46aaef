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
	return nil, fault.Heldf("it must propose at least two children: for each, a heading such as ## parser with the fields of a brief below it")
}

func childrenAt(src string, lines []line, level int) []ChildBrief {
	var children []ChildBrief
	ends := func(l line) bool { return l.kind == lineHeading && l.depth == 0 && l.level > 0 && l.level <= level }
	for i, l := range lines {
		if !ends(l) || l.level != level {
			continue
		}
		body := lines[i+1:]
		if n := slices.IndexFunc(body, ends); n >= 0 {
			body = body[:n]
		}
		for len(body) > 0 && (body[0].kind == lineRule || body[0].blank()) {
			body = body[1:]
		}
		if slices.ContainsFunc(spans(body), func(s span) bool { return s.Field != "" }) {
			text := "# " + l.title + "\n\n" + strings.TrimRight(withLF(src[body[0].start:body[len(body)-1].end]), " \t\n") + "\n"
			children = append(children, ChildBrief{Name: nameOf(l.title), Text: []byte(text)})
		}
	}
	return children
}

func nameOf(title string) string {
	title = regexp.MustCompile(`^(\pL+ )?\d+[.):] +`).ReplaceAllString(title, "")
	return strings.Join(strings.FieldsFunc(strings.ToLower(title), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') }), "-")
}

// Replace is Fill for a field that may be set: it gives the field the one value, and keeps every other byte.
func Replace(data []byte, v Value) ([]byte, error) {
	src := string(data)
	lines := scan(src)
	found := slices.DeleteFunc(spans(lines), func(s span) bool { return s.Field != v.Field && !strings.EqualFold(s.Label, string(v.Field)) })
	if len(found) == 0 || v.Text == "" {
		return Fill(data, v)
	}
	for _, s := range slices.Backward(found[1:]) {
		src = src[:lines[s.from].start] + src[lines[s.to-1].end:]
	}
	return []byte(fill(src, v)), nil
}
