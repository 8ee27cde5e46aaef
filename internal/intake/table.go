package intake

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// table is a Markdown table. Every row has as many cells as the header.
type table struct {
	header []string
	rows   []tableRow
}

type tableRow struct {
	// index is that of the row's line.
	index int
	// cells hold Markdown, without the spaces around it.
	cells []string
}

// column returns the index of the first column whose heading starts with name, or -1.
func (t table) column(name string) int {
	return slices.IndexFunc(t.header, func(cell string) bool { return strings.HasPrefix(words(cell), name) })
}

// tables returns a document's tables, but for those in quotations.
func tables(lines []line) []table {
	src := withRulesMended(lines)
	lines = splitLines(src)
	source := normalised(src, lines)
	document := parser.NewParser(parser.WithBlockParsers(shallowBlockParsers()...), withTables()).
		Parse(text.NewReader(source))

	var found []table
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The visitor never fails.
		if entering && node.Kind() == extast.KindTable {
			found = append(found, readTable(node, source, lines))
		}
		if node.Kind() == ast.KindBlockquote {
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	return found
}

// withRulesMended joins lines, and widens the rule below each table's header to
// that header. People often add a column and forget the rule.
func withRulesMended(lines []line) string {
	var src strings.Builder
	for i := range lines {
		text := lines[i].text
		if i > 0 && isTableRule(text) && strings.Contains(text, "|") {
			above := lines[i-1].text
			indent := above[:len(above)-len(strings.TrimLeft(above, " \t"))]
			text = indent + strings.Repeat("|-", strings.Count(above, "|")+1)
		}
		src.WriteString(text + "\n")
	}
	return src.String()
}

func readTable(node ast.Node, source []byte, lines []line) table {
	header := node.FirstChild()
	t := table{header: cellsOf(header, source)}
	for row := header.NextSibling(); row != nil; row = row.NextSibling() {
		index := lineAt(lines, row.Pos())
		// To GitHub, a sentence right below a table is one more row. To its author it is not.
		if !strings.Contains(lines[index].text, "|") {
			break
		}
		t.rows = append(t.rows, tableRow{index: index, cells: cellsOf(row, source)})
	}
	return t
}

func cellsOf(row ast.Node, source []byte) []string {
	var cells []string
	for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
		cells = append(cells, string(cell.Lines().Value(source)))
	}
	return cells
}

// isTableRule reports whether s is the line of dashes below a table's header.
func isTableRule(s string) bool { return strings.Contains(s, "-") && strings.Trim(s, "|-: \t") == "" }
