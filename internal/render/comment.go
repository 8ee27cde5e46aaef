package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// CommentMarker begins every comment that git pdca posts, so that none is taken for a person's decision.
const CommentMarker = "<!-- git-pdca -->"

// These keep a page within the size of a comment.
const (
	// maxQuote bounds one quoted text, in characters.
	maxQuote = 2000
	// maxRows bounds one list.
	maxRows = 25
	// maxTails bounds the gates whose output is shown.
	maxTails = 3
)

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
	// Since is nil if nobody has decided on the change.
	Since *Since
	// Next is Markdown, and Paste the lines to copy, which follow it.
	Next  string
	Paste []string
}

// Comment returns the comment, without its marker.
func Comment(v Verdict) string {
	var p page
	p.blockf("### git pdca: %s", v.Headline)
	reason := Clip(v.Reason, maxQuote)
	if v.Loop == "" {
		p.block(Markdown(reason))
	} else {
		p.block(with(fmt.Sprintf("%s is **%s**", Code(v.Loop.Short()), v.State.Words()), reason))
	}
	p.list(boundedList(v.Gates, func(g record.GateResult) string {
		return with(fmt.Sprintf("Gate %s: %s", Code(string(g.ID)), gateResult(g)), Clip(g.Evidence, 120))
	}), "")
	writeTails(&p, v.Gates)
	if len(v.Findings) > 0 {
		p.block("Open findings:")
		p.list(boundedList(v.Findings, func(f record.Finding) string {
			f.Text, f.Evidence = Clip(f.Words(), 400), Clip(f.Evidence, 100)
			return finding(f)
		}), "")
	}
	if v.Next != "" {
		p.block("**Next:** " + v.Next)
	}
	for _, line := range v.Paste[:min(len(v.Paste), maxRows)] {
		p.blockf("```text\n%s\n```", strings.TrimSpace(line))
	}
	writeSince(&p, v.Since)
	if len(v.Notes) > 0 {
		p.block("Notes:")
		p.list(boundedList(v.Notes, func(note string) string { return Markdown(Clip(note, 200)) }), "")
	}
	return p.String()
}

// writeTails shows the end of the first gates' output, where that says more than their evidence.
func writeTails(p *page, gates []record.GateResult) {
	shown := 0
	for _, g := range gates {
		if g.Tail == "" || Line(g.Tail) == Line(g.Evidence) {
			continue
		}
		tail := []rune(g.Tail)
		tail = tail[max(len(tail)-maxQuote/2, 0):]
		p.blockf("The end of the output of %s:\n\n%s", Code(string(g.ID)), CodeBlock(string(tail)))
		shown++
		if shown == maxTails {
			return
		}
	}
}

// boundedList renders the first maxRows items, and counts the rest.
func boundedList[T any](items []T, line func(T) string) []string {
	var lines []string
	for _, item := range items[:min(len(items), maxRows)] {
		lines = append(lines, line(item))
	}
	if more := len(items) - maxRows; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}

// ApprovalRequest is the comment that shows files on a ticket, whole and as
// their source, so that nothing which is approved can hide.
func ApprovalRequest(item record.LoopID, node record.NodeID, files record.Files, seal record.Seal) string {
	var p page
	p.blockf("%s\n### git pdca: %s awaits %s", CommentMarker, Code(string(item)), node.Words())
	for _, name := range slices.Sorted(maps.Keys(files)) {
		p.blockf("%s:\n\n%s", Code(name), CodeBlock(string(files[name])))
	}
	p.blockf("To approve exactly this, comment:\n\n```text\n/pdca accept %s\n```", seal)
	p.blockf("To ask for changes:\n\n```text\n/pdca iterate-do %s WHY\n```", seal)
	return p.String()
}
