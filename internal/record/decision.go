package record

import (
	"errors"
	"time"
)

// DecisionKind says what a person decided about.
type DecisionKind string

// The kinds of decision.
const (
	// KindSignoff ends Check with a Token.
	KindSignoff DecisionKind = "signoff-decision"
	// KindClearance clears findings, and waives gates and reviews.
	KindClearance DecisionKind = "clearance"
	// KindApproval answers a work item's human node with a Token.
	KindApproval DecisionKind = "approval"
	// KindSelect chooses a work item's phases.
	KindSelect DecisionKind = "select"
	// KindRelease ends a work item's wait for an abandoned loop.
	KindRelease DecisionKind = "release"
	// KindSkip declares nodes away.
	KindSkip DecisionKind = "skip"
	// KindForce moves the pointer, and never changes a verdict.
	KindForce DecisionKind = "force"
)

var decisionKinds = []DecisionKind{
	KindSignoff, KindClearance, KindApproval, KindSelect, KindRelease, KindSkip, KindForce,
}

// Token is one of the four answers at sign-off.
type Token string

// The decision tokens.
const (
	TokenAccept      Token = "accept"
	TokenIterateDo   Token = "iterate-do"
	TokenIteratePlan Token = "iterate-plan"
	TokenDiscontinue Token = "discontinue"
)

// Iterates reports whether the token asks for another attempt.
func (t Token) Iterates() bool { return t == TokenIterateDo || t == TokenIteratePlan }

// Refuses reports whether the token stops a change.
func (t Token) Refuses() bool { return t.Iterates() || t == TokenDiscontinue }

// Decision is a person's act. In a bundle it is signed, and names the decisions
// before it. One given on GitHub has a URL in place of both.
type Decision struct {
	Header
	Kind  DecisionKind `json:"kind"`
	Token Token        `json:"decision,omitempty"`
	Loop  LoopID       `json:"loop"`
	// Target is the branch that the change will finally land on.
	Target string `json:"target"`
	Binding
	// Reviews and Findings are the hashes and ids that the person was shown.
	Reviews  []Digest    `json:"reviews,omitempty"`
	Findings []FindingID `json:"findings,omitempty"`
	Clears   []FindingID `json:"clears,omitempty"`
	Waives   []GateID    `json:"waives,omitempty"`
	// Failures has what the person saw of each gate in Waives. Format 1 has none.
	Failures []Failure `json:"failures,omitempty"`
	// WaivesReviews has the roles whose runner need not review this content. Format 1 has none.
	WaivesReviews []Role `json:"waives_reviews,omitempty"`
	// Nodes are those approved, skipped or forced to.
	Nodes []NodeID `json:"nodes,omitempty"`
	// Choice is the answer to a node's own question.
	Choice string `json:"choice,omitempty"`
	Note
	// Comments are what the person said about single lines and files. Format 1 has none.
	Comments []Comment `json:"comments,omitempty"`
	// After has the Hash of each decision that the signer had, and that no other of them follows.
	After []Digest `json:"after,omitempty"`
	// Previous is what format 1 has in place of After: the chain of the files before this one.
	Previous  Digest `json:"previous,omitempty"`
	Signature string `json:"signature,omitempty"`
	URL       string `json:"url,omitempty"`
	// Files repeats the change, unsigned, so that it can be replayed and a stale accept explained.
	Files Change `json:"files,omitempty"`
	// File is the name that it was read from, within its bundle.
	File string `json:"-"`
}

// Is reports whether the decision is of a kind. Format 1 wrote a selection as a
// skip with a choice, and a release as a clearance with one.
func (d *Decision) Is(kind DecisionKind) bool {
	switch {
	case d.Kind == KindSkip && d.Choice != "":
		return kind == KindSelect
	case d.Kind == KindClearance && d.Choice != "":
		return kind == KindRelease
	}
	return kind == d.Kind
}

// Payload is what the signature covers. It ends with the optional fields, so a
// decision that has none is signed alike in every format. A new one is a line at the end.
func (d *Decision) Payload() Fields {
	f := NewFields("decision")
	f = f.Add(string(d.Kind), string(d.Token), string(d.Loop), d.Target, string(d.Change), string(d.Brief))
	f = AddList(f, d.Reviews)
	f = AddList(f, d.Findings)
	f = AddList(f, d.Clears)
	f = AddList(f, d.Waives)
	f = AddList(f, d.Nodes)
	f = f.Add(d.Choice, d.By, d.At.UTC().Format(time.RFC3339), d.Reason, string(d.Previous))
	f = addOptional(f, "after", d.After, func(hash Digest) []string { return []string{string(hash)} })
	f = addOptional(f, "failures", d.Failures, Failure.fields)
	f = addOptional(f, "comments", d.Comments, Comment.fields)
	f = addOptional(f, "waives_reviews", d.WaivesReviews, func(role Role) []string { return []string{string(role)} })
	return f
}

// Hash identifies the decision among the others.
func (d *Decision) Hash() Digest { return d.Payload().Digest() }

// Validate implements Record.
func (d *Decision) Validate() error {
	errs := []error{oneOf("kind", d.Kind, decisionKinds...), d.validate(), CheckComments(d.Comments)}
	if d.Kind == KindSignoff || d.Kind == KindApproval {
		errs = append(errs, oneOf("decision", d.Token, TokenAccept, TokenIterateDo, TokenIteratePlan, TokenDiscontinue))
	} else if d.Token != "" {
		errs = append(errs, errors.New("only a sign-off or an approval has a decision token"))
	}
	if d.Format == FirstFormat && len(d.After) > 0 || d.Format > FirstFormat && d.Previous != "" {
		errs = append(errs, errors.New(`"previous" belongs to bundle format 1, and "after" to later ones`))
	}
	return errors.Join(errs...)
}

// MaxReason bounds the reason of a decision.
const MaxReason = 16 << 10

// Now is the time to stamp a record with. No verdict reads the clock.
func Now() time.Time { return time.Now().UTC().Truncate(time.Second) }
