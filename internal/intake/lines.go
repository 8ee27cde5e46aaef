package intake

import (
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// lineKind is the part that a line plays in CommonMark's block structure.
type lineKind uint8

const (
	lineText lineKind = iota
	lineItem          // opens a list item
	lineHeading
	lineRule // a thematic break, or a heading's underline
	lineCode
	lineQuote
	lineHTML
)

// line is one line of a document. Whatever a quote holds is a lineQuote.
type line struct {
	// start and end are byte offsets; end is past the line end.
	start, end int
	// text has no line end.
	text string
	kind lineKind
	// opens says that a block starts here, inside depth list items.
	opens bool
	depth int
	// level and title are a heading's.
	level int
	title string
}

func (l *line) blank() bool { return strings.TrimSpace(l.text) == "" }

// textEnd is the offset of the line end.
func (l *line) textEnd() int { return l.start + len(l.text) }

// isProse reports whether the line is the author's own running text.
func (l *line) isProse() bool { return l.kind == lineText || l.kind == lineItem }

// isSectionHeading reports whether the line is a heading outside any list.
func (l *line) isSectionHeading() bool { return l.kind == lineHeading && l.depth == 0 }

func (l *line) isIndented() bool {
	return strings.HasPrefix(l.text, " ") || strings.HasPrefix(l.text, "\t")
}

// isOpaque reports whether nothing inside such a block counts as a field, a heading or a task.
func (k lineKind) isOpaque() bool { return k == lineCode || k == lineQuote || k == lineHTML }

// scan splits src into lines and classifies them. The first line starts after
// a byte order mark.
func scan(src string) []line {
	lines := splitLines(src)
	document := blockParser().Parse(text.NewReader(normalised(src, lines)))
	markOpenings(lines, src, document, 0)
	markContinuations(lines)
	return lines
}

// splitLines takes LF, CRLF and CR as line ends.
func splitLines(src string) []line {
	lines := make([]line, 0, strings.Count(src, "\n")+1)
	for start := len(src) - len(strings.TrimPrefix(src, bom)); start < len(src); {
		stop, end := len(src), len(src)
		if i := strings.IndexAny(src[start:], "\r\n"); i >= 0 {
			stop, end = start+i, start+i+1
		}
		if strings.HasPrefix(src[stop:], "\r\n") {
			end++
		}
		lines = append(lines, line{start: start, end: end, text: src[start:stop]})
		start = end
	}
	return lines
}

// normalised returns the copy of src that goldmark reads. Every byte keeps its
// offset, but the byte order mark is blank lines, each line ends in LF, and a
// pasted no-break space is two spaces.
func normalised(src string, lines []line) []byte {
	plain := []byte(strings.ReplaceAll(src, "\u00a0", "  "))
	if strings.HasPrefix(src, bom) {
		copy(plain, "\n\n\n")
	}
	for i := range lines {
		l := &lines[i]
		if l.end > l.textEnd() {
			plain[l.textEnd()] = ' '
			plain[l.end-1] = '\n'
		}
		// goldmark closes every open list at an empty inner item, which would
		// let a field's sub-bullets out. Text in its place keeps them open.
		if l.isIndented() && isEmptyItem(l.text) {
			plain[l.start+len(strings.TrimRight(l.text, " \t"))-1] = 'x'
		}
	}
	return plain
}

// isEmptyItem reports whether s is one or more bullets and nothing else.
func isEmptyItem(s string) bool {
	bullet, rest := cutBullet(s)
	for bullet != "" && rest != "" {
		bullet, rest = cutBullet(rest)
	}
	return bullet != ""
}

// lineAt returns the index of the line that holds an offset.
func lineAt(lines []line, offset int) int {
	return sort.Search(len(lines)-1, func(i int) bool { return lines[i].end > offset })
}

// markOpenings classifies the first line of each block below parent.
func markOpenings(lines []line, src string, parent ast.Node, depth int) {
	for block := parent.FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() == ast.KindList {
			markOpenings(lines, src, block, depth)
			continue
		}
		offset := block.Pos()
		if block.Kind() != ast.KindFencedCodeBlock && block.Lines().Len() > 0 {
			offset = block.Lines().At(0).Start
		}
		l := &lines[lineAt(lines, offset)]
		kind := kindOf(block)
		switch {
		case !l.opens:
			l.opens, l.depth, l.kind = true, depth, kind
		case kind.isOpaque():
			// A fence or a quote right after a bullet hides the lines below it.
			l.kind = kind
		}
		if heading, ok := block.(*ast.Heading); ok && l.kind == lineHeading {
			l.level = heading.Level
			if heading.Lines().Len() > 0 {
				first := heading.Lines().At(0)
				l.title = strings.TrimSpace(src[first.Start:first.Stop])
			}
		}
		if kind == lineItem {
			markOpenings(lines, src, block, depth+1)
		}
	}
}

// markContinuations classifies each other line by the last block that opened above it.
func markContinuations(lines []line) {
	above := lineText
	for i := range lines {
		l := &lines[i]
		switch {
		case l.opens:
			above = l.kind
		case above == lineHeading && !l.blank():
			l.kind = lineRule
		case above.isOpaque():
			l.kind = above
		}
	}
}

func kindOf(n ast.Node) lineKind {
	switch n.Kind() {
	case ast.KindListItem:
		return lineItem
	case ast.KindHeading:
		return lineHeading
	case ast.KindThematicBreak:
		return lineRule
	case ast.KindFencedCodeBlock, ast.KindCodeBlock:
		return lineCode
	case ast.KindBlockquote:
		return lineQuote
	case ast.KindHTMLBlock:
		return lineHTML
	}
	return lineText
}

// cutBullet splits a line into its indent, list marker and the spaces after
// it, and the rest. Without a marker the bullet is empty.
func cutBullet(s string) (bullet, rest string) {
	body := strings.TrimLeft(s, " \t")
	after := strings.TrimLeft(body, "0123456789")
	markers := "-*+"
	if after != body {
		markers = ".)"
	}
	if after == "" || !strings.Contains(markers, after[:1]) {
		return "", s
	}
	rest = strings.TrimLeft(after[1:], " \t\u00a0")
	if rest != "" && rest == after[1:] {
		return "", s
	}
	return s[:len(s)-len(rest)], rest
}

// opensFence reports whether s starts as a fenced code block does.
func opensFence(s string) bool { return strings.HasPrefix(s, "```") || strings.HasPrefix(s, "~~~") }

// titleLine returns the index of the first level-1 heading, or -1.
func titleLine(lines []line) int {
	for i := range lines {
		if lines[i].level == 1 && lines[i].depth == 0 {
			return i
		}
	}
	return -1
}
