package verdict

import (
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// decision is a Decision with the verdict on whether it counts.
type decision struct {
	*record.Decision
	// void says why it does not.
	void error
	// attested is set for one given on GitHub.
	attested bool
}

// decisions holds the bundle's chain in order, and then the attested ones.
type decisions []decision

func judgeDecisions(s *Snapshot) decisions {
	all := make(decisions, 0, len(s.Bundle.Decisions)+len(s.Attested))
	var previous record.Digest
	for i, d := range s.Bundle.Decisions {
		var void error
		switch {
		case d.Loop != s.ID:
			void = fmt.Errorf("it was made for %s", d.Loop)
		case d.Previous != previous && grants(d.Token):
			// A refusal counts wherever it stands, such as after a merge of two clones.
			void = errors.New("it does not follow the decision before it")
		case i >= len(s.Signatures):
			void = errors.New("its signature was not verified")
		case !s.Signed(i):
			void = errors.New(s.Signatures[i].Flaw)
		}
		all = append(all, decision{Decision: d, void: void})
		previous = d.Extend(previous)
	}
	for _, d := range s.Attested {
		if d.Loop == s.ID {
			all = append(all, decision{Decision: d, attested: true})
		}
	}
	return all
}

// grants reports whether a decision with this token lets a change through.
// Clearances, skips and forces have no token.
func grants(token record.Token) bool { return token == record.TokenAccept || token == "" }

// Refusals returns those of some decisions that stop a change, and none that lets one through.
func Refusals(all []*record.Decision) []*record.Decision {
	return slices.DeleteFunc(slices.Clone(all), func(d *record.Decision) bool { return grants(d.Token) })
}

// last returns the last decision that counts and matches, or nil.
func (ds decisions) last(match func(decision) bool) *record.Decision {
	for _, d := range slices.Backward(ds) {
		if d.void == nil && match(d) {
			return d.Decision
		}
	}
	return nil
}

func (d decision) is(token record.Token) bool {
	return d.Kind == record.KindSignoff && d.Token == token
}

func (d decision) iterates() bool { return d.Kind == record.KindSignoff && d.Token.Iterates() }

// pendingRejection returns the first request for changes whose attempt is not
// yet archived, or nil. A signed one is pending even if the fix came first.
func (f *facts) pendingRejection() *record.Decision {
	for _, d := range f.decisions {
		if d.void != nil || !d.iterates() || d.attested && d.Binding != f.Binding {
			continue
		}
		hash := d.Hash()
		if !slices.ContainsFunc(f.Bundle.Iterations, func(c *record.CarryForward) bool { return c.Decision == hash }) {
			return d.Decision
		}
	}
	return nil
}

func (f *facts) discontinued() *record.Decision {
	return f.decisions.last(func(d decision) bool { return d.is(record.TokenDiscontinue) })
}

// clearance returns the decision that cleared a finding, or nil.
func (f *facts) clearance(finding record.Finding) *record.Decision {
	return f.clearances[finding.ID].last(func(d decision) bool {
		return d.Brief == f.Binding.Brief && (d.Change == f.Binding.Change || finding.AboutPlan)
	})
}

// byFinding lists the clearances that name each finding.
func (ds decisions) byFinding() map[record.FindingID]decisions {
	clearances := map[record.FindingID]decisions{}
	for _, d := range ds {
		if d.void == nil && d.Kind == record.KindClearance {
			for _, id := range d.Clears {
				clearances[id] = append(clearances[id], d)
			}
		}
	}
	return clearances
}

// waiver returns the decision that let a red gate through, or nil.
func (f *facts) waiver(gate record.GateID) *record.Decision {
	return f.decisions.last(func(d decision) bool {
		return d.Kind == record.KindClearance && slices.Contains(d.Waives, gate) && d.Binding == f.Binding &&
			d.Reason != ""
	})
}

func reviewHashes(b *record.Bundle) []record.Digest {
	var hashes []record.Digest
	for _, r := range b.Reviews {
		hashes = append(hashes, r.Hash())
	}
	return hashes
}

// Draft returns an unsigned decision about the content, reviews and findings that a person is shown.
func Draft(kind record.DecisionKind, s *Snapshot) *record.Decision {
	f := derive(s)
	d := &record.Decision{
		Kind:    kind,
		Loop:    s.ID,
		Target:  s.Target,
		Binding: s.Binding,
		Reviews: reviewHashes(f.current),
	}
	for _, finding := range f.findings {
		d.Findings = append(d.Findings, finding.ID)
	}
	return d
}

// settleNames makes a clearance waive those of names that are gates, and clear the rest as findings.
func settleNames(s *Snapshot, d *record.Decision, names []string) {
	for _, name := range names {
		if slices.ContainsFunc(s.Gates, func(g Gate) bool { return string(g.ID) == name }) {
			d.Waives = append(d.Waives, record.GateID(name))
		} else {
			d.Clears = append(d.Clears, record.FindingID(name))
		}
	}
}
