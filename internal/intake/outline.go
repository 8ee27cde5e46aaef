package intake

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Outline reads one of a work item's documents. An error is a fault.Held that
// the caller prefixes with the file's name.
func Outline(data []byte) (*record.Outline, error) {
	src, err := decode(data, record.MaxDocumentSize)
	if err != nil {
		return nil, err
	}
	matter, body := cutFrontMatter(withLF(src))
	repos, err := declaredRepos(matter)
	if err != nil {
		return nil, err
	}
	lines := scan(body)
	o := &record.Outline{Repos: repos, Sections: sections(lines)}
	o.Tasks = tasks(lines)
	if i := titleLine(lines); i >= 0 {
		o.Title = lines[i].title
	}
	preamble := lines
	if len(o.Sections) > 0 {
		preamble = lines[:o.Sections[0].Line-1]
	}
	o.Filled = hasContent(preamble)
	return o, nil
}

// sections lists a document's headings. Content fills its own section and each one around that.
func sections(lines []line) []record.Section {
	var all []record.Section
	// open holds the indexes of the sections that the current line is inside.
	var open []int
	from := 0
	closeBody := func(to int) {
		if len(open) > 0 && hasContent(lines[from:to]) {
			for _, i := range open {
				all[i].Filled = true
			}
			all[len(all)-1].None = opensWithNone(lines[from:to])
		}
		from = to + 1
	}
	for i := range lines {
		l := &lines[i]
		if !l.isSectionHeading() {
			continue
		}
		closeBody(i)
		for len(open) > 0 && all[open[len(open)-1]].Level >= l.level {
			open = open[:len(open)-1]
		}
		open = append(open, len(all))
		all = append(all, record.Section{Title: l.title, Words: headingWords(l.title), Level: l.level, Line: i + 1})
	}
	closeBody(len(lines))
	return all
}

// headingWords gives "testing strategy" for "6. Testing Strategy (draft)".
func headingWords(title string) string {
	title = withoutAsides(withoutComments(title))
	title = without(title, '[', ']')
	title = strings.ToLower(without(title, '{', '}'))
	for _, divider := range []string{" and ", " - ", " -- "} {
		title = strings.ReplaceAll(title, divider, "/")
	}
	var parts []string
	for _, part := range splitAtAny(title, "/:&—–") {
		fields := strings.FieldsFunc(part, notAlnum)
		for len(fields) > 1 && isNumbering(fields[0]) {
			fields = fields[1:]
		}
		if len(fields) > 0 {
			parts = append(parts, strings.Join(fields, " "))
		}
	}
	return strings.Join(parts, "/")
}

// isNumbering reports whether a word numbers a heading, as "6", "a", "r12" and "iv" do.
func isNumbering(word string) bool {
	return len(word) == 1 || isNumber(word[1:]) || strings.Trim(word, "ivx") == ""
}
