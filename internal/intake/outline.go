package intake

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Outline reads one of a work item's documents. An error is a fault.Held that
// the caller prefixes with the file's name.
func Outline(data []byte) (*record.Outline, error) {
	src, err := decode(data, record.MaxDocumentSize)
	if err != nil {
		return nil, err
	}
	o := &record.Outline{}
	matter, body := cutFrontMatter(withLF(src))
	if o.Repos, err = repos(matter); err != nil {
		return nil, err
	}
	lines := scan(body)
	if i := titleLine(lines); i >= 0 {
		o.Title = lines[i].title
	}
	o.Sections, o.Tasks, o.Topics = sections(lines), tasks(lines), topics(body)
	if len(o.Sections) > 0 {
		lines = lines[:o.Sections[0].Line-1]
	}
	o.Filled = hasContent(lines)
	return o, nil
}

// HasContent reports whether Markdown says more than a template or a placeholder does.
func HasContent(data []byte) (bool, error) {
	o, err := Outline(data)
	return err == nil && (o.Filled || slices.ContainsFunc(o.Sections, func(s record.Section) bool { return s.Filled })), err
}

// topics finds each of record.SecurityTopics, singular or plural, across a line end or a hyphen.
func topics(text string) []string {
	var found []string
	text = withoutComments(text)
	for _, topic := range record.SecurityTopics {
		first, second, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(topic, "ies"), "s"), " ")
		names := func(spelling string) bool {
			for _, rest := range strings.Split(text, spelling)[1:] {
				if rest = strings.TrimLeft(rest, " \t\n->"); len(rest) >= len(second) && strings.EqualFold(rest[:len(second)], second) {
					return true
				}
			}
			return false
		}
		if names(first[1:]) || names(strings.ToUpper(first)) {
			found = append(found, topic)
		}
	}
	return found
}

// cutFrontMatter takes the YAML off the top of a document, and leaves blank
// lines in its place so that line numbers hold.
func cutFrontMatter(src string) (matter, body string) {
	first, rest, _ := strings.Cut(strings.TrimLeft(src, bom+" \n"), "\n")
	if strings.TrimSpace(first) != "---" {
		return "", src
	}
	at := 0
	for l := range strings.Lines(rest) {
		if strings.TrimRight(l, " \n") == "---" {
			body = rest[at+len(l):]
			return rest[:at], strings.Repeat("\n", strings.Count(src[:len(src)-len(body)], "\n")) + body
		}
		at += len(l)
	}
	return "", src
}

// maxDeclaration bounds the YAML that is parsed.
const maxDeclaration = 16 << 10

// repos reads the repositories that front matter declares, as a list or as one
// string. Only that key is parsed: the others decide nothing, so may be broken.
func repos(matter string) ([]string, error) {
	var declared strings.Builder
	inKey := false
	for l := range strings.Lines(matter) {
		if key, _, ok := strings.Cut(l, ":"); ok && !strings.ContainsAny(l[:1], " \t-#") {
			key = words(key)
			inKey = key == "repos" || key == "repositories" || key == "repo" || key == "repository"
		}
		if inKey {
			declared.WriteString(l)
		}
	}
	if declared.Len() == 0 {
		return nil, nil
	}
	const hint = "write repos: [owner/name, owner/other]"
	var doc yaml.Node
	if declared.Len() > maxDeclaration || yaml.Unmarshal([]byte(declared.String()), &doc) != nil || doc.Content[0].Kind != yaml.MappingNode {
		return nil, fault.Heldf("cannot read the repositories in its front matter; %s", hint)
	}
	var names []string
	for i, value := range doc.Content[0].Content {
		if i%2 == 0 {
			continue
		}
		items := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			items = value.Content
		}
		for _, item := range items {
			if item.Kind != yaml.ScalarNode {
				return nil, fault.Heldf("a repository in its front matter is not a name; %s", hint)
			}
			if item.Tag != "!!null" && item.Value != "none" {
				names = append(names, strings.Fields(strings.ReplaceAll(item.Value, ",", " "))...)
			}
		}
	}
	for _, name := range names {
		if !record.IsRepo(name) {
			return nil, fault.Heldf("%.60q in its front matter is not a repository; %s", name, hint)
		}
	}
	return unique(names), nil
}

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
		if l.kind != lineHeading || l.depth > 0 {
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
	title = strings.ToLower(without(without(withoutAsides(withoutComments(title)), '[', ']'), '{', '}'))
	for _, divider := range []string{" and ", " - ", " -- "} {
		title = strings.ReplaceAll(title, divider, "/")
	}
	var parts []string
	for part := range strings.FieldsFuncSeq(title, func(r rune) bool { return strings.ContainsRune("/:&—–", r) }) {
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

func isNumbering(word string) bool {
	return len(word) == 1 || isNumber(word[1:]) || strings.Trim(word, "ivx") == ""
}

// hasContent reports whether lines say anything: comments, hints in angle
// brackets, promises such as TODO, bare labels and a table's header do not.
func hasContent(lines []line) bool {
	var pending strings.Builder
	for i := range lines {
		l := &lines[i]
		text := strings.TrimLeft(l.text, " \t>")
		isHeader := i+1 < len(lines) && strings.Contains(text, "|") && isTableRule(lines[i+1].text)
		if l.kind == lineRule || isHeader || strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~") {
			continue
		}
		_, text = cutBullet(text)
		if _, title, ok := cutBox(text); ok {
			_, text = cutTaskID(title)
		}
		if label, value, ok := cutLabel(text); ok && (isPromise(label) || isPlaceholder(value) || isDependsLabel(label)) {
			// What is left may open a comment.
			text = value[strings.Index(value+"<", "<"):]
		}
		for cell := range strings.SplitSeq(text, "|") {
			if isPromise(cell) || !strings.ContainsFunc(cell, func(r rune) bool { return !notAlnum(r) || r == '<' || r == '>' }) {
				continue
			}
			if pending.Len() == 0 && !strings.Contains(cell, "<") {
				return true
			}
			fmt.Fprintln(&pending, cell)
		}
	}
	text := withoutComments(pending.String())
	return !isPlaceholder(text) && strings.ContainsFunc(text, unicode.IsLetter)
}

func opensWithNone(lines []line) bool {
	for i := range lines {
		if l := &lines[i]; l.kind <= lineItem && !l.blank() {
			_, text := cutBullet(l.text)
			return strings.IndexAny(strings.TrimLeft(text, "*_"), "nN") == 0 && saysNone(text)
		}
	}
	return false
}

func isTableRule(s string) bool { return strings.Contains(s, "-") && strings.Trim(s, "|-: \t") == "" }

func isDependsLabel(label string) bool { return fieldOf(label) == record.FieldDependsOn }
