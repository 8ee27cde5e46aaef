package intake

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Prose returns Markdown with a space in place of each code span and code
// block, and with LF line ends. All else stays as written, raw HTML included.
func Prose(markdown string) string {
	source := withLF(markdown)
	document := parser.NewParser(
		parser.WithBlockParsers(shallowBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		// GitHub splits a row into cells first, so backticks in two cells make no code span.
		withTables(),
	).Parse(text.NewReader([]byte(source)))

	var prose strings.Builder
	copied := 0
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The visitor never fails.
		if !entering {
			return ast.WalkContinue, nil
		}
		code, isCode := codeExtent(node, source)
		if isCode {
			prose.WriteString(source[copied:max(copied, code.Start)] + " ")
			copied = max(copied, code.Stop)
		}
		return ast.WalkContinue, nil
	})
	return prose.String() + source[copied:]
}

// codeExtent returns where a code span or block lies in source, with its backticks or fences.
func codeExtent(node ast.Node, source string) (extent text.Segment, isCode bool) {
	lastLineEnd := func() int { return node.Lines().At(node.Lines().Len() - 1).Stop }
	switch node.Kind() {
	case ast.KindCodeSpan:
		first := node.FirstChild().(*ast.Text).Segment
		last := node.LastChild().(*ast.Text).Segment
		start := strings.TrimRight(strings.TrimRight(source[:first.Start], blankOrQuoted), "`")
		return text.NewSegment(len(start), skipFence(source, last.Stop)), true
	case ast.KindCodeBlock:
		return text.NewSegment(node.Lines().At(0).Start, lastLineEnd()), true
	case ast.KindFencedCodeBlock:
		start := min(node.Pos(), len(source))
		opening, _, _ := strings.Cut(source[start:], "\n")
		end := start + len(opening)
		if node.Lines().Len() > 0 {
			end = lastLineEnd()
		}
		return text.NewSegment(start, skipFence(source, end)), true
	}
	return text.Segment{}, false
}

// blankOrQuoted is what can lie between code and the marks around it.
const blankOrQuoted = " \t\n>"

// skipFence returns the offset after the closing marks that follow the code
// which ends at end. A block that was never closed has none.
func skipFence(source string, end int) int {
	marks := strings.TrimLeft(source[end:], blankOrQuoted)
	after := strings.TrimLeft(marks, "`")
	if after == marks {
		after = strings.TrimLeft(marks, "~")
	}
	if after == marks {
		return end
	}
	return len(source) - len(after)
}

// OwnWords returns a comment without its quotations, code and HTML.
func OwnWords(comment string) string {
	var own []string
	for _, l := range scan(comment) {
		if l.isProse() {
			own = append(own, l.text)
		}
	}
	return strings.Join(own, "\n")
}
