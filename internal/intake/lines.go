// Package intake reads the Markdown that people write into records. It is the
// only place where prose is parsed, and it does no I/O.
package intake

import (
	"bytes"
	"fmt"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/git-pdca/gh-pdca/internal/fault"
)

const bom = "\uFEFF"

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

// decode checks that data is text that we can read.
func decode(data []byte, limit int) (string, error) {
	if len(data) > limit {
		return "", fault.Heldf("it is larger than %d KiB; move the detail to a file of its own and link to it", limit>>10)
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return "", fault.Heldf("it is not UTF-8 text; save it as UTF-8")
	}
	return string(data), nil
}

func withLF(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// scan splits src into lines and classifies them. The first line starts after
// a byte order mark.
func scan(src string) []line {
	lines := make([]line, 0, strings.Count(src, "\n")+1)
	// goldmark gets a copy with the same offsets in which the mark is blank
	// lines, CR is LF, and a pasted no-break space is spaces.
	plain := []byte(strings.ReplaceAll(src, "\u00a0", "  "))
	at := len(src) - len(strings.TrimPrefix(src, bom))
	copy(plain[:at], "\n\n\n")
	for at < len(src) {
		stop, end := len(src), len(src)
		if i := strings.IndexAny(src[at:], "\r\n"); i >= 0 {
			stop, end = at+i, at+i+1
			if strings.HasPrefix(src[stop:], "\r\n") {
				plain[stop] = ' '
				end++
			}
			plain[end-1] = '\n'
		}
		// goldmark closes every open list at an empty inner item, which would
		// let a field's sub-bullets out. Text in its place keeps them open.
		if text := src[at:stop]; len(text) > 1 && (text[0] == ' ' || text[0] == '\t') && isEmptyItem(text) {
			plain[at+len(strings.TrimRight(text, " \t"))-1] = 'x'
		}
		lines = append(lines, line{start: at, end: end, text: src[at:stop]})
		at = end
	}
	mark(lines, src, blockParser().Parse(text.NewReader(plain)), 0)
	kind := lineText
	for i := range lines {
		l := &lines[i]
		switch {
		case l.opens:
			kind = l.kind
		case kind == lineHeading && !l.blank():
			l.kind = lineRule
		case kind >= lineCode:
			l.kind = kind
		}
	}
	return lines
}

func isEmptyItem(s string) bool {
	for bullet := "-"; bullet != ""; {
		if bullet, s = cutBullet(s); bullet != "" && s == "" {
			return true
		}
	}
	return false
}

// mark notes where the blocks below parent open.
func mark(lines []line, src string, parent ast.Node, depth int) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n.Kind() == ast.KindList {
			mark(lines, src, n, depth)
			continue
		}
		pos := n.Pos()
		if n.Kind() != ast.KindFencedCodeBlock && n.Lines().Len() > 0 {
			pos = n.Lines().At(0).Start
		}
		l := &lines[sort.Search(len(lines)-1, func(i int) bool { return lines[i].end > pos })]
		kind := kindOf(n)
		switch {
		case !l.opens:
			l.opens, l.depth, l.kind = true, depth, kind
		case kind >= lineCode:
			// A fence or a quote right after a bullet hides the lines below it.
			l.kind = kind
		}
		if h, ok := n.(*ast.Heading); ok && l.kind == lineHeading {
			l.level = h.Level
			if h.Lines().Len() > 0 {
				first := h.Lines().At(0)
				l.title = strings.TrimSpace(src[first.Start:first.Stop])
			}
		}
		if kind == lineItem {
			mark(lines, src, n, depth+1)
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

// blockParser reads block structure only: inline parsing is the slow part, and
// nothing here needs it.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(shallowBlockParsers()...), parser.WithParagraphTransformers(util.Prioritized(firstLine{}, 0)))
})

// shallowBlockParsers returns CommonMark's block parsers, with a bound on nesting.
func shallowBlockParsers() []util.PrioritizedValue {
	parsers := parser.DefaultBlockParsers()
	for i, p := range parsers {
		if p.Value == parser.NewListParser() || p.Value == parser.NewBlockquoteParser() {
			parsers[i] = util.Prioritized(shallow{p.Value.(parser.BlockParser)}, p.Priority)
		}
	}
	return parsers
}

// firstLine cuts paragraphs short, because goldmark walks their text even with no inline parser.
type firstLine struct{}

func (firstLine) Transform(p *ast.Paragraph, _ text.Reader, _ parser.Context) {
	p.Lines().SetSliced(0, min(1, p.Lines().Len()))
}

// maxOpenBlocks allows lists ten deep. Every line costs a step per open block,
// so without a bound the time would be quadratic.
const maxOpenBlocks = 20

// shallow is a container's parser that reads deeper nesting as text.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxOpenBlocks {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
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

// atLine reports what the author must mend on the line with index i.
func atLine(i int, err error) error {
	return &fault.Error{Kind: fault.Held, Err: fmt.Errorf("line %d: %w", i+1, err)}
}
