package intake

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// blockParser reads block structure only: inline parsing is the slow part, and
// classifying lines does not need it.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(shallowBlockParsers()...),
		parser.WithParagraphTransformers(util.Prioritized(firstLine{}, 0)),
	)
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

// withTables adds GitHub's tables to a parser, at the priority that goldmark gives them.
func withTables() parser.Option {
	return parser.WithParagraphTransformers(
		util.Prioritized(denseTables{extension.NewTableParagraphTransformer()}, 200),
	)
}

// maxCellsPerByte bounds a table by the size of its text.
const maxCellsPerByte = 2

// denseTables leaves a paragraph as text if its table would be nearly all
// padding. goldmark pads each row to the header's width, so a wide header above
// many short rows would take quadratic memory.
type denseTables struct{ parser.ParagraphTransformer }

func (d denseTables) Transform(p *ast.Paragraph, reader text.Reader, pc parser.Context) {
	widest, size := 0, 0
	for _, row := range p.Lines().Sliced(0, p.Lines().Len()) {
		widest = max(widest, bytes.Count(row.Value(reader.Source()), []byte("|")))
		size += row.Len()
	}
	if widest*p.Lines().Len() <= maxCellsPerByte*size {
		d.ParagraphTransformer.Transform(p, reader, pc)
	}
}
