package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxFiles bounds the changed files that a summary lists.
const maxFiles = 20

// Summary returns SUMMARY.md. The bundle holds only current records, and any
// of them but Summary may be nil.
func Summary(b *record.Bundle) []byte { return OnRecord().Summary(b) }

// Wording holds the words in which a summary that a person is shown differs from the one on record.
type Wording struct{ findingsTitle, program string }

// OnRecord is the wording that the bundle format fixes.
func OnRecord() Wording { return Wording{findingsTitle: "NEEDS-HUMAN", program: "git pdca"} }

// ForPerson is the wording for someone who calls us program.
func ForPerson(program string) Wording { return Wording{findingsTitle: "Findings", program: program} }

// Summary is the function Summary in this wording.
func (w Wording) Summary(b *record.Bundle) []byte { return (&summary{Bundle: b, wording: w}).write() }

func (s *summary) write() []byte {
	spec, disposition, ships := s.spec, s.disposition, s.files
	if s.item != nil {
		spec, disposition, ships = s.itemSpec, s.itemDisposition, s.itemLoops
	}
	if s.Gates != nil {
		s.rows = s.Gates.Rows
	}
	s.blockf("# Summary of %s", Code(s.Summary.Loop.Short()))
	s.opening()
	for i, section := range []struct {
		title string
		write func()
	}{
		{"Spec", spec},
		{"Disposition claimed", disposition},
		{"Correctness", func() { s.gates(correctnessGates, "The gates that ran are in section 4.") }},
		{"Conformance", func() { s.gates(conformanceGates, "The gates that ran are in section 3.") }},
		{"Reviews", s.reviews},
		{s.wording.findingsTitle, s.findings},
		{"Proven and not proven", s.proof},
		{"What ships", ships},
		{"Check sign-off", s.signoff},
		{"Act candidates", s.candidates},
	} {
		s.blockf("## %d. %s", i+1, section.title)
		section.write()
	}
	return s.Bytes()
}

// SummaryFile returns a summary as it is committed. Nobody may edit that file,
// so a project's line length and list style must not be asked of it.
func SummaryFile(summary []byte) []byte {
	return append(summary, "\n<!-- markdownlint-disable-file -->\n"...)
}

// summary writes one summary. It has a method for each section.
type summary struct {
	page
	*record.Bundle
	wording Wording
	rows    []record.GateResult
	// item is nil for a PR loop.
	item *Item
}

func (s *summary) spec() {
	for _, f := range []record.Field{record.FieldDefect, record.FieldSuccess, record.FieldScope} {
		s.quote(string(f), cmp.Or(s.Brief.Get(f), "not stated"))
	}
	s.blockf("**Target:** %s", cmp.Or(Code(s.Summary.Target), "not stated"))
}

func (s *summary) disposition() {
	switch a := s.Attempt; {
	case s.Brief != nil && s.Brief.NoChange != "" && (a == nil || len(a.Files) == 0):
		s.blockf("No change is needed: %s.", Code(s.Brief.NoChange))
	case a == nil:
		s.block("No attempt is recorded.")
	case a.FoundNothingToChange():
		s.blockf("Attempt %d, by %s, found nothing to change.", s.AttemptNumber(), author(a.Author))
	default:
		s.blockf("Attempt %d, built by %s.", s.AttemptNumber(), author(a.Author))
	}
	if agents := s.Assistants(); len(agents) > 0 {
		s.blockf("An agent worked on this change: %s.", codes(agents))
	}
	s.quote("The brief says", s.Brief.Get(record.FieldDisposition))
	if s.Attempt != nil {
		s.quote("Builder's notes", s.Attempt.Notes)
	}
}

// gateGroup says in which section a gate's row stands.
type gateGroup int

const (
	// correctnessGates are those of the tiers C1 to C5, and those that run the code, as a gate does by default.
	correctnessGates gateGroup = iota
	conformanceGates
)

const tierRuntime record.Element = "T3"

func groupOf(g record.GateResult) gateGroup {
	if strings.HasPrefix(string(g.Tier), "C") || g.Tier == tierRuntime {
		return correctnessGates
	}
	return conformanceGates
}

func (s *summary) gates(group gateGroup, otherwise string) {
	if len(s.rows) == 0 {
		otherwise = "No gate ran."
	}
	var items []string
	for _, g := range s.rows {
		if groupOf(g) == group {
			lead := fmt.Sprintf("%s: %s", Code(string(g.ID)), gateResult(g))
			items = append(items, with(lead, g.Evidence))
		}
	}
	s.list(items, otherwise)
}

func (s *summary) findings() {
	accepted := s.Summary.Outcome != nil && s.Summary.Outcome.Token == record.TokenAccept
	var items []string
	for _, f := range s.Summary.Findings {
		box := "[x] "
		if f.Blocks() || f.Open && !accepted {
			box = "[ ] "
		}
		item := box + finding(f)
		if f.Cleared != nil {
			item += "\n  - " + with("Cleared by "+whoAndWhen(*f.Cleared), f.Cleared.Reason)
		}
		items = append(items, item)
	}
	s.list(items, "No findings.")
	if slices.ContainsFunc(s.Summary.Findings, record.Finding.Blocks) {
		s.blockf("Clear a finding with %s. Editing this file decides nothing.",
			Code(s.wording.program+" clear ID --reason WHY --loop "+s.Summary.Loop.Short()))
	}
	if len(s.Summary.Dropped) == 0 {
		return
	}
	s.block("Raised on earlier content, and not on this:")
	var dropped []string
	for _, f := range s.Summary.Dropped {
		dropped = append(dropped, finding(f))
	}
	s.list(dropped, "")
}

func (s *summary) proof() {
	var passed []record.GateID
	var items []string
	for _, g := range s.rows {
		if g.Result == record.Pass {
			if len(g.Findings) > 0 {
				items = append(items, "Not proven: "+markdownStyle().gateFindings(g))
			} else {
				passed = append(passed, g.ID)
			}
			if g.Flaky != "" {
				items = append(items, "Not proven: "+Code(string(g.ID))+" also failed once on the same content.")
			}
			continue
		}
		item := fmt.Sprintf("Not proven: %s (%s)", Code(string(g.ID)), Markdown(string(g.Result)))
		if i := slices.IndexFunc(s.Summary.Waivers, func(w record.Waiver) bool { return w.Gate == g.ID }); i >= 0 {
			w := s.Summary.Waivers[i]
			item = with(item+", waived by "+whoAndWhen(w.Note), w.Reason)
		}
		items = append(items, item)
	}
	for _, w := range s.Summary.WaivedReviews {
		items = append(items, "Not proven: "+waivedReview(w))
	}
	if len(passed) > 0 {
		items = slices.Insert(items, 0, "Proven by gates: "+codes(passed))
	}
	if s.item == nil && len(items) > 0 {
		for _, question := range s.claims(markdownStyle()).unchecked() {
			items = append(items, "Not proven: "+question)
		}
	}
	s.list(items, "No gate ran, so nothing is proven by one.")
}

func (s *summary) files() {
	if s.Attempt == nil || len(s.Attempt.Files) == 0 {
		s.block("No changed file is recorded.")
		return
	}
	files := s.Attempt.Files
	s.blockf("Change %s touches %s:", Code(s.Summary.Change.Short()), count(len(files), "file"))
	var items []string
	for _, f := range files[:min(len(files), maxFiles)] {
		verb := "changes"
		if f.Old == "" {
			verb = "adds"
		} else if f.New == "" {
			verb = "deletes"
		}
		items = append(items, strings.TrimSpace(verb+" "+Code(f.Path)))
	}
	if more := len(files) - maxFiles; more > 0 {
		items = append(items, fmt.Sprintf("and %d more, listed in `%s`", more, record.FileAttempt))
	}
	s.list(items, "")
}

func (s *summary) signoff() {
	if s.Summary.EvidenceOnly {
		s.block("Each sign-off, clearance and waiver is a signed file in `decisions/`, and this file reports none. " +
			Code(s.wording.program+" show "+s.Summary.Loop.Short()) + " prints the summary with them.")
		return
	}
	o := s.Summary.Outcome
	if o == nil {
		s.block("- Outcome: undecided")
		return
	}
	items := []string{
		"Outcome: " + Markdown(string(o.Token)),
		"By: " + cmp.Or(Code(o.By), "a person"),
		"Date: " + o.At.UTC().Format(time.RFC3339),
	}
	if reason := Markdown(o.Reason); reason != "" {
		items = append(items, "Reason: "+reason)
	}
	for _, other := range o.Others {
		items = append(items, with("Also accepted by "+whoAndWhen(other), other.Reason))
	}
	s.list(append(items, commentItems(o.Comments)...), "")
}

// candidates lists what Act may learn from: rejected attempts, flaky and waived gates, and cost.
func (s *summary) candidates() {
	var items []string
	for _, it := range s.Iterations {
		why := []string{strings.TrimSuffix(Line(record.Gist(it.Reason, it.Comments)), ".")}
		for _, g := range it.Gates {
			why = append(why, fmt.Sprintf("gate %s: %s", g.ID, g.Result))
		}
		if len(it.Findings) > 0 {
			why = append(why, count(len(it.Findings), "finding"))
		}
		lead := fmt.Sprintf("Attempt %d: %s", it.Iteration, turnedDown(it))
		items = append(items, with(lead, strings.TrimPrefix(strings.Join(why, "; "), "; ")))
	}
	for _, g := range s.rows {
		if g.Flaky != "" {
			items = append(items, with("Flaky gate "+Code(string(g.ID)), g.Flaky))
		}
	}
	for _, w := range s.Summary.Waivers {
		items = append(items, "Waived gate "+Code(string(w.Gate)))
	}
	if totals := s.Telemetry.Totals(); totals != nil {
		items = append(items, "Runners: "+totals.String())
	}
	s.list(items, "None.")
}
