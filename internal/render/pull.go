package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// CommentMarker begins every comment that git pdca posts. Such a comment is never a person's word.
	CommentMarker = "<!-- git-pdca -->"

	bodyStart, bodyEnd = "<!-- git-pdca: from the brief -->", "<!-- git-pdca: end -->"

	maxTitle = 72
	// maxQuote bounds one quoted text, and maxRows one list, so that a page fits in a comment.
	maxQuote, maxRows = 2000, 25
)

// Clip cuts s to at most n characters.
func Clip(s string, n int) string {
	if runes := []rune(s); len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return s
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
	for _, f := range []record.Field{record.FieldDefect, record.FieldSuccess, record.FieldScope} {
		p.quote(string(f), Clip(b.Get(f), maxQuote))
	}
	p.block(ticket)
	p.blockf("The gates, reviews and decisions are in %s.", Code(dir+"/"+record.FileSummaryText))
	return before + p.String() + "\n" + bodyEnd + after
}

// Verdict is what the comment on a pull request says.
type Verdict struct {
	Headline string
	// Loop is empty for a change that has none.
	Loop     record.LoopID
	State    record.State
	Reason   string
	Gates    []record.GateResult
	Findings []record.Finding
	Notes    []string
	// Next is Markdown, and Paste the lines to copy, which follow it.
	Next  string
	Paste []string
}

// Comment returns the comment, without its marker.
func Comment(v Verdict) string {
	var p page
	p.blockf("### git pdca: %s", v.Headline)
	if reason := Clip(v.Reason, maxQuote); v.Loop == "" {
		p.block(Markdown(reason))
	} else {
		p.block(with(fmt.Sprintf("%s is **%s**", Code(string(v.Loop)), v.State), reason))
	}
	p.list(some(v.Gates, func(g record.GateResult) string {
		return with(fmt.Sprintf("Gate %s: %s", Code(string(g.ID)), gateResult(g)), Clip(g.Evidence, 120))
	}), "")
	tails := 0
	for _, g := range v.Gates {
		if tail := []rune(g.Tail); Line(g.Tail) != Line(g.Evidence) && len(tail) > 0 && tails < 3 {
			tails++
			p.blockf("The end of the output of %s:\n\n%s", Code(string(g.ID)), CodeBlock(string(tail[max(len(tail)-maxQuote/2, 0):])))
		}
	}
	if len(v.Findings) > 0 {
		p.block("Open findings:")
		p.list(some(v.Findings, func(f record.Finding) string {
			f.Text, f.Evidence = Clip(f.Text, 400), Clip(f.Evidence, 100)
			return finding(f)
		}), "")
	}
	if v.Next != "" {
		p.block("**Next:** " + v.Next)
	}
	for _, line := range v.Paste[:min(len(v.Paste), maxRows)] {
		p.blockf("```text\n%s\n```", strings.TrimSpace(line))
	}
	if len(v.Notes) > 0 {
		p.block("Notes:")
		p.list(some(v.Notes, func(note string) string { return Markdown(Clip(note, 200)) }), "")
	}
	return p.String()
}

// some renders the first maxRows items, and counts the rest.
func some[T any](items []T, line func(T) string) []string {
	var lines []string
	for _, item := range items[:min(len(items), maxRows)] {
		lines = append(lines, line(item))
	}
	if more := len(items) - maxRows; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}
