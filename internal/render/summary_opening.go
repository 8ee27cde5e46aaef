package render

import (
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// redGreen is the built-in gate that runs a change's tests without the change.
const redGreen = "red-green"

// opening says what the gates prove and what they leave open, for someone who reads no further.
func (s *summary) opening() {
	s.block("**Proven:**")
	s.list(s.proven(), "Nothing: no gate passed without findings.")
	if open := s.unproven(); len(open) > 0 {
		s.block("**Not proven:**")
		s.list(open, "")
	}
}

func (s *summary) proven() (items []string) {
	var plain []record.GateID
	for _, g := range s.rows {
		switch {
		case g.Result != record.Pass, len(g.Findings) > 0:
		case g.ID == record.AcceptanceGate:
			items = append(items, "The brief's acceptance command passes.")
		case g.Builtin != "":
			// The gate's own words say whether there was a test to try.
			items = append(items, with(Code(string(g.ID))+" passed", Clip(g.Evidence, 200)))
		default:
			plain = append(plain, g.ID)
		}
	}
	if len(plain) > 0 {
		items = slices.Insert(items, 0, codes(plain)+" passed.")
	}
	return items
}

func (s *summary) unproven() (items []string) {
	for _, g := range s.rows {
		if g.Result != record.Pass {
			items = append(items, with(Code(string(g.ID))+" "+s.shortfall(g), Clip(g.Evidence, 200)))
		} else if g.Flaky != "" {
			items = append(items, Code(string(g.ID))+" also failed once on the same content.")
		}
		if len(g.Findings) > 0 {
			items = append(items, gateFindings(g))
		}
	}
	if s.item == nil {
		items = append(items, s.unchecked()...)
	}
	open := 0
	for _, f := range s.Summary.Findings {
		if f.Blocks() {
			open++
		}
	}
	if open > 0 {
		items = append(items, fmt.Sprintf("Section 6 has %s for a person to settle.", count(open, "finding")))
	}
	return items
}

// unchecked lists the questions that no gate asked.
func (s *summary) unchecked() (items []string) {
	// A project's own gate for reproduction or verification may do what red-green does.
	reproduces := func(g record.GateResult) bool { return g.Builtin == redGreen || g.Tier == "C2" || g.Tier == "C4" }
	accepts := func(g record.GateResult) bool { return g.ID == record.AcceptanceGate }
	changed := s.Attempt != nil && len(s.Attempt.Files) > 0
	if changed && !slices.ContainsFunc(s.rows, func(g record.GateResult) bool { return reproduces(g) && !accepts(g) }) {
		items = append(items, "That a test fails without this change: no red-green gate ran.")
	}
	if !slices.ContainsFunc(s.rows, accepts) {
		items = append(items,
			"That the success criterion is met: no acceptance command ran, so it is a matter of judgment.")
	}
	return items
}

// shortfall says in plain words why a gate proves nothing.
func (s *summary) shortfall(g record.GateResult) string {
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
	if slices.ContainsFunc(s.Summary.Waivers, func(w record.Waiver) bool { return w.Gate == g.ID }) {
		text += ", and was waived"
	}
	return text
}

// gateFindings counts what a gate found beside its result, and quotes the first.
func gateFindings(g record.GateResult) string {
	first := g.Findings[0]
	lead := fmt.Sprintf("%s raised %s", Code(string(g.ID)), count(len(g.Findings), "finding"))
	if len(g.Findings) > 1 {
		lead += ", the first"
	}
	if where := first.Where(); where != "" {
		lead += " at " + Code(where)
	}
	return with(lead, Clip(first.Text, 200))
}
