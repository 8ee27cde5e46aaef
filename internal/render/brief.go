package render

import (
	"cmp"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// BriefTemplate returns a brief whose required fields are placeholders.
func BriefTemplate(title string) []byte {
	return fmt.Appendf(nil, `# %s

- **Slug:** <a short name, such as fix-login>
- **Defect:** <what is wrong or missing today?>
- **Success criterion:** <what can be observed once it is done?>
- **Scope:** <what may change, and what must not?>
- **Repo + branch target:** <owner/repo @ branch, or only the branch>
`, cmp.Or(Markdown(title), "Brief"))
}

// Brief returns the bytes that the author wrote.
func Brief(b *record.Brief) []byte { return joinParts(b, true) }

// AuthorBrief returns the brief without what earlier rounds carried forward,
// so that a reviewer judges the change and not its history.
func AuthorBrief(b *record.Brief) []byte { return joinParts(b, false) }

func joinParts(b *record.Brief, carried bool) []byte {
	var text []byte
	for _, p := range b.Parts {
		if carried || !p.CarriedForward {
			text = append(text, p.Text...)
		}
	}
	return text
}

// CarryForward tells the builder why each earlier attempt was turned down.
func CarryForward(iterations []*record.CarryForward) []byte {
	var p page
	for _, it := range iterations {
		p.blockf("## Iteration %d — carry-forward", it.Iteration)
		p.blockf("%s. The attempt's records are in `%s/`.", turnedDown(it), record.IterationDir(it.Iteration))
		p.quote("Reason", it.Reason)
		p.comments(it.Comments)
		for _, g := range it.Gates {
			p.block(with(fmt.Sprintf("**Gate %s:** %s", Code(string(g.ID)), gateResult(g)), g.Evidence))
			p.block(commandLine(g))
			if Line(g.Tail) != "" {
				p.block(CodeBlock(g.Tail))
			}
		}
		var findings []string
		for _, f := range it.Findings {
			findings = append(findings, finding(f))
		}
		p.list(findings, "")
	}
	return p.Bytes()
}

func commandLine(g record.GateResult) string {
	if cmd := Code(g.Cmd); cmd != "" {
		return "Its command: " + cmd
	}
	return ""
}

// IssueBrief returns the brief's template with a ticket quoted below it.
func IssueBrief(title, body string) []byte {
	var p page
	p.Write(BriefTemplate(title))
	if Line(body) != "" {
		p.blockf("## The ticket\n\n%s", CodeBlock(Clip(body, record.MaxBriefSize/16)))
	}
	return p.Bytes()
}
