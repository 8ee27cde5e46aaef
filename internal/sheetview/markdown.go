package sheetview

import (
	"html"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"

	"github.com/git-pdca/gh-pdca/internal/render"
)

// markdown has no parser for raw HTML, links or images, so they stay text.
// goldmark's table extension would slow every start of the program, so the page makes tables itself.
var markdown = sync.OnceValue(func() goldmark.Markdown {
	var blocks []util.PrioritizedValue
	for _, p := range parser.DefaultBlockParsers() {
		if p.Value != parser.NewHTMLBlockParser() {
			blocks = append(blocks, p)
		}
	}
	inline := parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewEmphasisParser(), 500),
	)
	return goldmark.New(goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), inline)))
})

// Markdown renders text as HTML with no links or images, or shows it as it is if that could take long.
func Markdown(text string) string {
	text = render.Terminal(text)
	var out strings.Builder
	if slowToRender(text) || markdown().Convert([]byte(text), &out) != nil {
		return "<pre>" + html.EscapeString(text) + "</pre>"
	}
	return out.String()
}

// slowToRender reports deep nesting or a mass of marks in one block, on which goldmark takes quadratic time.
func slowToRender(text string) bool {
	const deepest, mostMarks = 200, 4000
	for line := range strings.Lines(text) {
		if len(line)-len(strings.TrimLeft(line, " \t>-+*.)0123456789")) > deepest {
			return true
		}
	}
	for block := range strings.SplitSeq(text, "\n\n") {
		if strings.Count(block, "*")+strings.Count(block, "_")+strings.Count(block, "`") > mostMarks {
			return true
		}
	}
	return false
}
