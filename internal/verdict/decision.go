package verdict

import (
	"cmp"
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
	// suspect marks a void one that may be a rejection which was tampered with.
	suspect bool
	// attested is set for one given on GitHub.
	attested bool

	// A signed one has a place in the order of them all, and a key.
	place record.Place
	order record.Order
	key   string
}

// decisions holds the signed ones, each after those that its signer saw, and then the attested ones.
type decisions []decision

func judgeDecisions(s *Snapshot) decisions {
	all := make(decisions, 0, len(s.Bundle.Decisions)+len(s.Attested))
	order := record.OrderOf(s.Bundle.Decisions)
	for i, signed := range s.Bundle.Decisions {
		d := decision{Decision: signed, place: order.Places[i], order: order}
		signature := Signature{Flaw: "its signature was not verified"}
		if i < len(s.Signatures) {
			signature = s.Signatures[i]
		}
		d.judgeSigned(s.ID, signature)
		all = append(all, d)
	}
	slices.SortStableFunc(all, func(a, b decision) int {
		return cmp.Or(a.place.Depth-b.place.Depth, a.At.Compare(b.At), cmp.Compare(a.place.Hash, b.place.Hash))
	})
	for _, d := range s.Attested {
		if d.Loop == s.ID {
			all = append(all, decision{Decision: d, attested: true})
		}
	}
	voidAuthorsOwn(s, all)
	return all
}

// judgeSigned works out whether a signed decision counts. A refusal counts
// wherever it stands, and after its signer has left.
func (d *decision) judgeSigned(loop record.LoopID, signature Signature) {
	d.key = signature.Key
	switch {
	case d.Loop != loop:
		d.void, d.suspect = fmt.Errorf("it was made for %s", d.Loop.Short()), true
	case d.place.Adrift && !d.Token.Refuses():
		d.void, d.suspect = errors.New("it does not follow the decision before it"), true
	case !signature.vouchesFor(d.Decision):
		d.void, d.suspect = errors.New(signature.Flaw), !signature.Former
	}
}

// Refusals returns those of some decisions that stop a change, and none that lets one through.
func Refusals(all []*record.Decision) []*record.Decision {
	return slices.DeleteFunc(slices.Clone(all), func(d *record.Decision) bool { return !d.Token.Refuses() })
}

// all returns the decisions that count and match.
func (ds decisions) all(match func(decision) bool) decisions {
	var matched decisions
	for _, d := range ds {
		if d.void == nil && match(d) {
			matched = append(matched, d)
		}
	}
	return matched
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

// pendingRejections returns the requests for changes whose attempt is not yet
// archived. A signed one is pending even if the fix came first.
func (f *facts) pendingRejections() decisions {
	return f.decisions.all(func(d decision) bool {
		if !d.iterates() || d.attested && !f.IsContent(d.Binding) {
			return false
		}
		hash := d.Hash()
		return !slices.ContainsFunc(f.Bundle.Iterations, func(c *record.CarryForward) bool { return c.Answers(hash) })
	})
}

// pendingRejection returns the first of them, or nil.
func (f *facts) pendingRejection() *record.Decision {
	if pending := f.pendingRejections(); len(pending) > 0 {
		return pending[0].Decision
	}
	return nil
}

func (f *facts) discontinued() *record.Decision {
	return f.decisions.last(func(d decision) bool { return d.is(record.TokenDiscontinue) })
}

// clearance returns the decision that cleared a finding, or nil.
func (f *facts) clearance(finding record.Finding) *record.Decision {
	return f.clearances[finding.ID].last(func(d decision) bool {
		return d.Brief == f.Binding.Brief && (f.IsChange(d.Change) || finding.AboutPlan)
	})
}

// byFinding lists the clearances that name each finding.
func (ds decisions) byFinding() map[record.FindingID]decisions {
	clearances := map[record.FindingID]decisions{}
	for _, d := range ds {
		if d.void == nil && d.Is(record.KindClearance) {
			for _, id := range d.Clears {
				clearances[id] = append(clearances[id], d)
			}
		}
	}
	return clearances
}

// waiver returns the decision that let a red gate through, or nil.
func (f *facts) waiver(row record.GateResult) *record.Decision {
	return f.decisions.last(func(d decision) bool {
		return d.Is(record.KindClearance) && slices.Contains(d.Waives, row.ID) && f.IsContent(d.Binding) &&
			d.Reason != "" && d.saw(row)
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
	if s.Subject != WorkItem {
		d.Files = s.Change
	}
	for _, finding := range f.findings {
		d.Findings = append(d.Findings, finding.ID)
	}
	return d
}

// settleNames makes a clearance waive those of names that are gates or reviews, and clear the rest as findings.
func settleNames(s *Snapshot, d *record.Decision, names []string) {
	for _, name := range names {
		role, isReview := record.ReviewNamed(name)
		switch {
		case isReview:
			d.WaivesReviews = append(d.WaivesReviews, role)
		case slices.ContainsFunc(s.Gates, func(g Gate) bool { return string(g.ID) == name }):
			d.Waives = append(d.Waives, record.GateID(name))
		default:
			d.Clears = append(d.Clears, record.FindingID(name))
		}
	}
}
