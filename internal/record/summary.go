package record

import (
	"errors"
	"time"
)

// Note is a person's act as the summary reports it.
type Note struct {
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason,omitempty"`
}

// Waiver reports that a person let a red gate through.
type Waiver struct {
	Gate GateID `json:"gate"`
	Note
}

// ReviewWaiver reports that a person let a change go without a role's review.
type ReviewWaiver struct {
	Role Role `json:"role"`
	Note
}

// Outcome reports the sign-off decision that stands.
type Outcome struct {
	Token Token `json:"decision"`
	Note
	// Others are the earlier accepts, by other people, that stand beside an accept.
	Others []Note `json:"others,omitempty"`
	// Comments are those of all these decisions.
	Comments []Comment `json:"comments,omitempty"`
}

// Names lists who decided, the earliest first.
func (o *Outcome) Names() []string {
	var names []string
	for _, other := range o.Others {
		names = append(names, other.By)
	}
	return append(names, o.By)
}

// Summary is what Check found, for readers. No verdict on an open loop reads
// anything from it but Change and Basis.
type Summary struct {
	Header
	Binding
	// Replayed has the earlier changes that were found to replay to this one. No open loop's verdict reads it.
	Replayed []Digest `json:"replayed,omitempty"`
	// Basis is the digest of the evidence that was summarised.
	Basis  Digest `json:"basis"`
	Loop   LoopID `json:"loop"`
	Target string `json:"target"`
	// AtSignoff lists the reviews that the approver does.
	AtSignoff []Role    `json:"reviews_at_signoff,omitempty"`
	Findings  []Finding `json:"findings,omitempty"`
	// Dropped has the findings of earlier content that their sources do not raise on this.
	Dropped       []Finding      `json:"dropped,omitempty"`
	Waivers       []Waiver       `json:"waivers,omitempty"`
	WaivedReviews []ReviewWaiver `json:"waived_reviews,omitempty"`
	Outcome       *Outcome       `json:"outcome,omitempty"`
	// EvidenceOnly marks a summary that reports no outcome, waiver or clearance, whatever was decided.
	EvidenceOnly bool `json:"evidence_only,omitempty"`
}

// LeaveOutDecisions makes the summary EvidenceOnly.
func (s *Summary) LeaveOutDecisions() {
	s.EvidenceOnly, s.Waivers, s.WaivedReviews, s.Outcome = true, nil, nil, nil
	for i := range s.Findings {
		s.Findings[i].Open, s.Findings[i].Cleared = true, nil
	}
}

// Validate implements Record.
func (s *Summary) Validate() error {
	return errors.Join(s.validate(), validateFindings(s.Findings), validateFindings(s.Dropped))
}
