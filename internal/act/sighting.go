package act

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Kind says what sort of thing a signal is. It begins the signal's id.
type Kind string

// The kinds of signal.
const (
	// Finding is a fault that reviewers, or people who sent work back, put in much the same words.
	Finding       Kind = "finding"
	GateFail      Kind = "gate-fail"
	GateFlake     Kind = "gate-flake"
	GateNoVerdict Kind = "gate-no-verdict"
	// GateFinding is a gate that raised findings of its own, whatever its result.
	GateFinding Kind = "gate-finding"
	Waiver      Kind = "waiver"
	ForcedMerge Kind = "forced-merge"
	// Policy is any finding of one policy.
	Policy Kind = "policy"
	// Outside is a class of comments that triage brought in.
	Outside Kind = "outside"
)

func kindOf(id record.SignalID) Kind {
	kind, _, _ := strings.Cut(string(id), ":")
	return Kind(kind)
}

// describe says what a signal is, given what its sightings share.
func describe(id record.SignalID, shared string) string {
	kind, name, _ := strings.Cut(string(id), ":")
	switch Kind(kind) {
	case GateFail:
		return "Gate " + name + " fails"
	case GateFlake:
		return "Gate " + name + " fails, then passes on the same content"
	case GateNoVerdict:
		return "Gate " + name + " times out, or cannot verify the change"
	case Waiver:
		return "Gate " + name + " is waived"
	case ForcedMerge:
		return "Changes are merged without being accepted"
	case Outside:
		return "Reviewers on GitHub leave comments of the class " + name
	case GateFinding:
		return "Gate " + name + " raises findings"
	case Policy:
		return strings.TrimSuffix("Policy "+name+": "+shared, ": ")
	default:
		return shared
	}
}

// Sighting is one occurrence of a signal.
type Sighting struct {
	Loop     record.LoopID `json:"loop"`
	Text     string        `json:"text"`
	Evidence string        `json:"evidence,omitempty"`

	// Signal is empty for a finding, until all of them are grouped, and stays so for one that is like no other.
	Signal record.SignalID `json:"-"`
}

// Repeated is a sighting, and how often just that was seen.
type Repeated struct {
	Sighting
	Times int
}

// Tally counts equal sightings, and keeps each in the place of its last.
func Tally(sightings []Sighting) []Repeated {
	var tally []Repeated
	place := map[Sighting]int{}
	for _, seen := range slices.Backward(sightings) {
		if _, known := place[seen]; !known {
			place[seen], tally = len(tally), append(tally, Repeated{Sighting: seen})
		}
		tally[place[seen]].Times++
	}
	slices.Reverse(tally)
	return tally
}

// maxText bounds what is kept of a sighting, so that memory follows the number of loops.
const maxText = 400

func clip(text string) string {
	text = strings.Join(strings.Fields(text[:min(len(text), 4*maxText)]), " ")
	if len(text) > maxText {
		return strings.ToValidUTF8(text[:maxText], "") + "…"
	}
	return text
}

func (p *loopFacts) addSighting(kind Kind, name, text, evidence string) {
	s := Sighting{Loop: p.ID, Text: clip(text), Evidence: clip(evidence)}
	if kind != Finding {
		s.Signal = record.SignalID(strings.TrimSuffix(string(kind)+":"+name, ":"))
	}
	p.Sightings = append(p.Sightings, s)
}

// factsOfBundle sums up a bundle with its rejected attempts. derived are findings that it may not have recorded.
func factsOfBundle(id record.LoopID, b *record.Bundle, files record.Files, derived []record.Finding) *loopFacts {
	p := &loopFacts{ID: id, Rounds: 1}
	if b.GraphState != nil {
		p.Started = b.GraphState.Started
	}
	if totals := b.Telemetry.Totals(); totals != nil && totals.CostUSD != nil {
		p.Cost, p.Priced = *totals.CostUSD, true
	}
	if len(b.Lineage.SplitInto()) > 0 && b.Attempt == nil && len(b.Iterations) == 0 {
		p.Ending = replaced
	}
	var findings []record.Finding
	damaged := b.Damaged
	for _, c := range b.Iterations {
		if !c.HostFault {
			p.Rounds++
		}
		archive := record.Files{}
		for _, name := range archivedEvidence {
			if data, ok := files[record.IterationDir(c.Iteration)+"/"+name]; ok {
				archive[name] = data
			}
		}
		old := record.ParseBundle(archive)
		damaged, findings = append(damaged, old.Damaged...), append(findings, c.Findings...)
		if old.Summary != nil {
			findings = append(findings, old.Summary.Findings...)
		}
		p.addCandidates(old)
		p.addGates(cmp.Or(old.Gates, &record.Gates{Rows: c.Gates}))
		if !c.Automatic() {
			p.addReason(c.Token, c.Reason)
			for _, comment := range c.Comments {
				p.addReason(c.Token, comment.Text)
			}
		}
	}
	p.addGates(cmp.Or(b.Gates, &record.Gates{}))
	p.addDecisions(b)
	p.addCandidates(b)
	if b.Summary != nil {
		findings = append(findings, b.Summary.Findings...)
	}
	p.addFindings(append(findings, derived...))
	for _, damage := range damaged {
		p.Damaged = append(p.Damaged, fmt.Sprintf("%s: %v", id.Short(), damage))
	}
	return p
}

func (p *loopFacts) addGates(results *record.Gates) {
	for _, row := range results.Rows {
		if row.Result != record.Deferred && row.Result != record.Blocked {
			p.Ran = append(p.Ran, row.ID)
		}
		if len(row.Findings) > 0 {
			p.addSighting(GateFinding, string(row.ID), row.Findings[0].Text, row.Findings[0].Where())
		}
		switch {
		case !row.Gating && gates.HadNothingToDo(row.Evidence): // A change with no new test is no fault of the gate's.
		case row.Result == record.Fail:
			p.addSighting(GateFail, string(row.ID), row.Evidence, "")
		case row.Result == record.NoVerdict, row.Result == record.Unverifiable:
			p.addSighting(GateNoVerdict, string(row.ID), row.Evidence, "")
		case row.Flaky != "":
			p.addSighting(GateFlake, string(row.ID), row.Flaky, "")
		}
	}
}

// addFindings leaves out the standing ones, which every loop has, and those
// of gates, whose rows have been counted.
func (p *loopFacts) addFindings(findings []record.Finding) {
	seen := make(map[record.FindingID]bool, len(findings))
	for _, f := range findings {
		switch source, name, _ := strings.Cut(string(f.Source), ":"); {
		case seen[f.ID], f.Kind == record.Standing, source == "gate":
		case source == string(Policy):
			p.addSighting(Policy, name, f.Text, f.Evidence)
		default:
			p.addSighting(Finding, "", f.Text, f.Evidence)
		}
		seen[f.ID] = true
	}
}

// addCandidates counts what people left for Act in an imported summary.
func (p *loopFacts) addCandidates(b *record.Bundle) {
	if review := b.Review(record.ActCandidates); review != nil {
		for _, remark := range review.Findings {
			if !slices.Contains(p.Candidates, remark.Text) {
				p.Candidates = append(p.Candidates, remark.Text)
				p.addSighting(Finding, "", remark.Text, record.FileSummaryText)
			}
		}
	}
}

// addDecisions reads the summary too, which alone reports what was decided on GitHub or elsewhere.
func (p *loopFacts) addDecisions(b *record.Bundle) {
	var (
		waivers []record.Waiver
		outcome *record.Outcome
	)
	if b.Summary != nil {
		waivers, outcome = slices.Clone(b.Summary.Waivers), b.Summary.Outcome
	}
	for _, d := range b.Decisions {
		for _, gate := range d.Waives {
			waivers = append(waivers, record.Waiver{Gate: gate, Note: d.Note})
		}
		if d.Kind == record.KindSignoff {
			outcome = &record.Outcome{Token: d.Token, Note: d.Note}
			p.addReason(d.Token, d.Reason)
		}
	}
	for i, w := range waivers {
		same := func(earlier record.Waiver) bool { return earlier.Gate == w.Gate && earlier.At.Equal(w.At) }
		if !slices.ContainsFunc(waivers[:i], same) {
			p.addSighting(Waiver, string(w.Gate), w.Reason, "")
		}
	}
	if outcome != nil {
		p.Ended = outcome.At
		p.addReason(outcome.Token, outcome.Reason)
	}
}

// addReason counts why a person turned work down, unless it is as bare as "try again".
// Several records may repeat one reason.
func (p *loopFacts) addReason(token record.Token, reason string) {
	text := clip(reason)
	if token != record.TokenAccept && len(wordsOf(text)) >= 3 &&
		!slices.ContainsFunc(p.Sightings, func(s Sighting) bool { return s.Text == text }) {
		p.addSighting(Finding, "", reason, "")
	}
}

func (p *loopFacts) addComments(comments []record.OutsideComment) {
	for _, c := range comments {
		if c.Class == record.ClassNoise {
			continue
		}
		p.addSighting(Finding, "", c.Text, c.URL)
		if c.Class != record.ClassOther {
			p.addSighting(Outside, string(c.Class), c.Text, c.URL)
		}
	}
}
