package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// feedback prints what was said against a loop, and returns the loop without what would repeat that.
func (p *printer) feedback(v *load.View, r output.Loop) output.Loop {
	p.comments(r.Comments)
	var shown []record.Comment
	for _, c := range r.Comments {
		shown = append(shown, c.Comment)
	}
	gist := record.Gist("", shown)
	// For an agent, the assignment ends with the earlier attempts in Markdown.
	if assignment := v.Line().Next.Assignment; assignment != r.Next.Assignment {
		r.Next.Assignment = assignment
		attempts := v.Snapshot.Bundle.Iterations
		p.earlierAttempts(attempts)
		for _, it := range attempts {
			gist = record.Gist(it.Reason, it.Comments)
		}
	}
	r.Reason = strings.TrimSuffix(r.Reason, ": "+gist)
	return r
}

// earlierAttempts prints why each earlier attempt was turned down.
func (p *printer) earlierAttempts(attempts []*record.CarryForward) {
	for i, it := range attempts {
		if i > 0 {
			p.line()
		}
		what := "was sent back by " + cmp.Or(it.By, "the approver")
		if it.Automatic() {
			what = "was turned down automatically"
		}
		p.line(plain("  "), bold(fmt.Sprintf("Attempt %d", it.Iteration)), plain(" "+what))
		p.block("    ", plain(it.Reason))
		for _, g := range it.Gates {
			p.line(plain("  "), resultSpan(g.Result, g.Gating), plain(fmt.Sprintf(" %s  %s  ", g.ID, g.Result)),
				dim(g.Evidence))
			if strings.TrimSpace(g.Tail) != g.Evidence {
				p.block("      ", dim(g.Tail))
			}
		}
		p.findings(it.Findings)
		for _, c := range it.Comments {
			p.comment(c, "")
		}
	}
}

// comments prints comments on lines, each with its code.
func (p *printer) comments(comments []verdict.Comment) {
	for _, c := range comments {
		p.comment(c.Comment, ", comment by "+c.By)
	}
}

func (p *printer) comment(c record.Comment, credit string) {
	p.line()
	p.line(plain("  "), bold(render.Line(c.Where())), dim(render.SideOf(c)+credit))
	p.block("    ", plain(c.Text))
	p.block("    ", dim(render.QuotedCode(c)))
}
