package render

import (
	"cmp"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// bodyStart and bodyEnd mark our part of a description.
const (
	bodyStart = "<!-- git-pdca: from the brief -->"
	bodyEnd   = "<!-- git-pdca: end -->"
)

const maxTitle = 72

// PullTitle is the brief's title or, when that is only its slug, its defect, which a work item may lack.
func PullTitle(b *record.Brief) string {
	title := cmp.Or(b.Get(record.FieldDefect), b.Get(record.FieldSlug))
	if b != nil && b.Title != "" && strings.ReplaceAll(b.Title, "/", "-") != b.Get(record.FieldSlug) {
		title = b.Title
	}
	return Clip(Line(title), maxTitle)
}

// HasPullBody reports whether a description has the part that PullBody writes.
func HasPullBody(description string) bool { return strings.Contains(description, bodyStart) }

// PullBody returns a description whose marked part tells of the brief. It says
// nothing of the state, so only a new brief changes it. ticket is a line of Markdown.
func PullBody(description string, b *record.Brief, dir, ticket string) string {
	before, rest, marked := strings.Cut(description, bodyStart)
	_, after, _ := strings.Cut(rest, "\n"+bodyEnd) // Quoted text never starts a line.
	if !marked && before != "" {
		before += "\n\n"
	}
	var p page
	p.block(bodyStart)
	if b.Drafted() {
		p.block("Nobody wrote this brief. It was drafted from the commits.")
	}
	for _, f := range []record.Field{record.FieldDefect, record.FieldSuccess, record.FieldScope} {
		p.quote(string(f), Clip(b.Get(f), maxQuote))
	}
	p.block(ticket)
	p.blockf("The gates, reviews and decisions are in %s.", Code(dir+"/"+record.FileSummaryText))
	return before + p.String() + "\n" + bodyEnd + after
}
