package cli

import (
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// comments prints comments on lines, each with its code.
func (p *printer) comments(comments []verdict.Comment) {
	for _, c := range comments {
		p.line()
		p.line(plain("  "), bold(render.Line(c.Where())), dim(render.SideOf(c.Comment)+", comment by "+c.By))
		p.block("    ", plain(c.Text))
		p.block("    ", dim(render.QuotedCode(c.Comment)))
	}
}
