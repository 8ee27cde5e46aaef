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
	for _, d := range s.Bundle.Decisions {
		var void error
		switch {
		case d.Loop != s.ID:
			void = fmt.Errorf("it was made for %s", d.Loop)
		case d.Previous != previous && (d.Token == "" || d.Token == record.TokenAccept):
			// A refusal counts wherever it stands, such as after a merge of two clones.
			void = errors.New("it does not follow the decision before it")
		default:
			void = s.Verify(d)
		}
		all, previous = append(all, decision{Decision: d, void: void}), d.Extend(previous)
	}
	for _, d := range s.Attested {
		if d.Loop == s.ID {
			all = append(all, decision{Decision: d, attested: true})
		}
	}
	return all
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

// overtaken reports whether a rejection came after the decision. One that does
// not count may be a rejection that was tampered with, so it overtakes too.
func (ds decisions) overtaken(accept decision) bool {
	later := false
	for _, d := range ds {
		after := later
		if d.attested || accept.attested {
			after = !d.At.Before(accept.At)
		}
		if after && (d.void != nil || d.iterates()) {
			return true
		}
		later = later || d.Decision == accept.Decision
	}
	return false
}

// accept returns the accept of today's content that stands, or nil.
func (f *facts) accept() *record.Decision {
	shown := reviewHashes(f.current)
	return f.decisions.last(func(d decision) bool {
		return d.is(record.TokenAccept) && d.Binding == f.Binding && d.Target == f.Target &&
			(d.attested || slices.Equal(d.Reviews, shown)) && !f.decisions.overtaken(d)
	})
}

// rejection returns the last request for changes to today's content, or nil.
func (f *facts) rejection() *record.Decision {
	return f.decisions.last(func(d decision) bool { return d.iterates() && d.Binding == f.Binding })
}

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
		return d.Kind == record.KindClearance && slices.Contains(d.Waives, gate) && d.Binding == f.Binding && d.Reason != ""
	})
}

func reviewHashes(b *record.Bundle) []record.Digest {
	var hashes []record.Digest
	for _, r := range b.Reviews {
		hashes = append(hashes, r.Hash())
	}
	return hashes
}

// Draft returns an unsigned decision about what a person is shown at p.
func Draft(kind record.DecisionKind, p Position, s *Snapshot) *record.Decision {
	d := &record.Decision{Kind: kind, Loop: s.ID, Target: s.Target, Binding: s.Binding, Reviews: reviewHashes(s.Current())}
	for _, finding := range p.Findings {
		d.Findings = append(d.Findings, finding.ID)
	}
	return d
}

// Rejected reports whether a person has asked for changes to today's content.
func Rejected(s *Snapshot) bool { return derive(s).rejection() != nil }
