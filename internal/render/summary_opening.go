package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// redGreen is the built-in gate that runs a change's tests without the change.
const redGreen = "red-green"

// opening says what the gates prove and what they leave open, for someone who reads no further.
func (s *summary) opening() {
	p := s.claims(markdownStyle())
	s.block("**Proven:**")
	s.list(p.proven(), "Nothing: no gate passed without findings.")
	if open := p.unproven(); len(open) > 0 {
		s.block("**Not proven:**")
		s.list(open, "")
	}
}

// Proof returns the sentences with which a summary opens, in plain text. The bundle is as for Summary.
func Proof(b *record.Bundle, isItem bool) (proven, unproven []string) {
	c := claims{Bundle: b, isItem: isItem, style: plainStyle()}
	if b.Gates != nil {
		c.rows = b.Gates.Rows
	}
	return c.proven(), c.unproven()
}

// claims works out what a loop's gates prove, and what they do not.
type claims struct {
	*record.Bundle
	style
	rows   []record.GateResult
	isItem bool
}

func (s *summary) claims(in style) claims {
	return claims{Bundle: s.Bundle, style: in, rows: s.rows, isItem: s.item != nil}
}

// A style is what sentences in Markdown and in plain text do differently.
type style struct {
	code func(string) string
	with func(lead, text string) string
	// findingsAreIn names the place where a reader finds the findings.
	findingsAreIn string
}

func markdownStyle() style { return style{code: Code, with: with, findingsAreIn: "Section 6"} }

func plainStyle() style {
	join := func(lead, text string) string { return strings.TrimSuffix(lead+" — "+Line(text), " — ") }
	return style{code: Line, with: join, findingsAreIn: "The change"}
}

func (c claims) proven() (items []string) {
	var plain []string
	for _, g := range c.rows {
		switch {
		case g.Result != record.Pass, len(g.Findings) > 0:
		case g.ID == record.AcceptanceGate:
			items = append(items, "The brief's acceptance command passes.")
		case g.Builtin != "":
			// The gate's own words say whether there was a test to try.
			items = append(items, c.with(c.code(string(g.ID))+" passed", Clip(g.Evidence, 200)))
		default:
			plain = append(plain, c.code(string(g.ID)))
		}
	}
	if len(plain) > 0 {
		items = slices.Insert(items, 0, strings.Join(plain, ", ")+" passed.")
	}
	return items
}

func (c claims) unproven() (items []string) {
	for _, g := range c.rows {
		if g.Result != record.Pass {
			items = append(items, c.with(c.code(string(g.ID))+" "+c.shortfall(g), Clip(g.Evidence, 200)))
		} else if g.Flaky != "" {
			items = append(items, c.code(string(g.ID))+" also failed once on the same content.")
		}
		if len(g.Findings) > 0 {
			items = append(items, c.gateFindings(g))
		}
	}
	for _, w := range c.Summary.WaivedReviews {
		items = append(items, "The review by "+c.code(string(w.Role))+" did not run, and was waived.")
	}
	if !c.isItem {
		items = append(items, c.unchecked()...)
	}
	open := 0
	for _, f := range c.Summary.Findings {
		if f.Blocks() {
			open++
		}
	}
	if open > 0 {
		items = append(items, fmt.Sprintf("%s has %s for a person to settle.", c.findingsAreIn, count(open, "finding")))
	}
	return items
}

// unchecked lists the questions that no gate asked.
func (c claims) unchecked() (items []string) {
	// A project's own gate for reproduction or verification may do what red-green does.
	reproduces := func(g record.GateResult) bool { return g.Builtin == redGreen || g.Tier == "C2" || g.Tier == "C4" }
	accepts := func(g record.GateResult) bool { return g.ID == record.AcceptanceGate }
	if c.Brief.Drafted() {
		items = append(items, "That this is what was wanted: nobody wrote the brief. It was drafted from the commits.")
	}
	changed := c.Attempt != nil && len(c.Attempt.Files) > 0
	if changed && !slices.ContainsFunc(c.rows, func(g record.GateResult) bool { return reproduces(g) && !accepts(g) }) {
		items = append(items, "That a test fails without this change: no red-green gate ran.")
	}
	if !slices.ContainsFunc(c.rows, accepts) {
		items = append(items,
			"That the success criterion is met: no acceptance command ran, so it is a matter of judgment.")
	}
	return items
}

// shortfall says in plain words why a gate proves nothing.
func (c claims) shortfall(g record.GateResult) string {
	var text string
	switch g.Result {
	case record.Fail:
		text = "failed"
	case record.Unverifiable:
		text = "could not check this change"
	case record.Deferred:
		text = "was put off until later"
	case record.Blocked:
		text = "did not run, because a gate that it needs is red"
	default:
		text = "gave no verdict"
	}
	if slices.ContainsFunc(c.Summary.Waivers, func(w record.Waiver) bool { return w.Gate == g.ID }) {
		text += ", and was waived"
	}
	return text
}

// gateFindings counts what a gate found beside its result, and quotes the first.
func (s style) gateFindings(g record.GateResult) string {
	first := g.Findings[0]
	lead := fmt.Sprintf("%s raised %s", s.code(string(g.ID)), count(len(g.Findings), "finding"))
	if len(g.Findings) > 1 {
		lead += ", the first"
	}
	if where := first.Where(); where != "" {
		lead += " at " + s.code(where)
	}
	return s.with(lead, Clip(first.Text, 200))
}
