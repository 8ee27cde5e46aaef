package render

import (
	"cmp"
	"fmt"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// author names a person, or a runner and its model.
func author(a record.Author) string {
	if a.Runner == record.Manual {
		return cmp.Or(Code(a.By), "a person")
	}
	if model := Code(a.Model); model != "" {
		return Code(string(a.Runner)) + " (" + model + ")"
	}
	return Code(string(a.Runner))
}

// gateResult reads like "**fail**, advisory".
func gateResult(g record.GateResult) string {
	result := Markdown(string(g.Result))
	if g.Result.Red() {
		result = "**" + result + "**"
	}
	if !g.Gating {
		result += ", advisory"
	}
	if g.Flaky != "" {
		result += ", flaky"
	}
	return result
}

func finding(f record.Finding) string {
	text := fmt.Sprintf("%s (%s)", Code(string(f.ID)), Markdown(string(f.Kind)))
	if said := Markdown(f.Words()); said != "" {
		text += " " + said
	}
	return text + " — evidence: " + cmp.Or(Code(f.Evidence), "none")
}

// whoAndWhen reads like "`ann@example.com` on 2026-01-31".
func whoAndWhen(n record.Note) string {
	return cmp.Or(Code(n.By), "a person") + " on " + n.At.UTC().Format(time.DateOnly)
}

// turnedDown says who rejected an attempt, and where the loop went then.
func turnedDown(it *record.CarryForward) string {
	switch {
	case it.Automatic():
		return "Rebuilt automatically"
	case it.Token == record.TokenIteratePlan:
		return "Sent back to Plan by " + cmp.Or(Code(it.By), "the approver")
	}
	return "Sent back to Do by " + cmp.Or(Code(it.By), "the approver")
}

// with joins a lead and the quoted text that explains it, if there is any.
func with(lead, text string) string {
	text = Markdown(text)
	if text == "" {
		return lead
	}
	return lead + " — " + text
}

// count writes "1 file" or "2 files".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
