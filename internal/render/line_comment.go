package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// A summary lists maxListedComments comments, and maxListedText characters of each.
const (
	maxListedComments = 20
	maxListedText     = 500
)

// Comments returns comments on lines in full, each with its code.
func Comments(comments []record.Comment) []byte {
	var p page
	p.comments(comments)
	return p.Bytes()
}

func (p *page) comments(comments []record.Comment) {
	for _, c := range comments {
		p.quote(commentLabel(c), c.Text)
		if code := QuotedCode(c); code != "" {
			p.block(CodeBlock(code))
		}
	}
}

// commentItems returns comments as the items of a list, without their code.
func commentItems(comments []record.Comment) []string {
	var items []string
	for _, c := range comments[:min(len(comments), maxListedComments)] {
		items = append(items, with(commentLabel(c), Clip(c.Text, maxListedText)))
	}
	if more := len(comments) - maxListedComments; more > 0 {
		items = append(items, "and "+count(more, "more comment"))
	}
	return items
}

func commentLabel(c record.Comment) string {
	return "Comment on " + Code(c.Where()) + SideOf(c)
}

// SideOf returns what must follow a comment's place if that is not in the file as the change leaves it.
func SideOf(c record.Comment) string {
	if c.Side == record.Before {
		return " as it was before the change"
	}
	return ""
}

// QuotedCode returns a comment's code in plain text, with its lines numbered and the one that is meant marked.
// It is empty if the comment has none.
func QuotedCode(c record.Comment) string {
	if c.Above+c.Code+c.Below == "" {
		return ""
	}
	first := c.Line - strings.Count(c.Above, "\n")
	width := len(strconv.Itoa(c.Line + strings.Count(c.Below, "\n")))
	lines := strings.Split(strings.TrimSuffix(c.Above+c.Code+"\n"+c.Below, "\n"), "\n")
	for i, line := range lines {
		mark := "  "
		if first+i == c.Line {
			mark = "=>"
		}
		// A stray carriage return must not begin a line that has no number.
		line = strings.ReplaceAll(Terminal(line), "\n", " ")
		lines[i] = strings.TrimRight(fmt.Sprintf("%s %*d | %s", mark, width, first+i, line), " ")
	}
	return strings.Join(lines, "\n")
}
