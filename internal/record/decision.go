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
	// KindClearance clears findings and waives gates.
	KindClearance DecisionKind = "clearance"
	// KindApproval answers a work item's human node with a Token.
	KindApproval DecisionKind = "approval"
	// KindSkip declares nodes away.
	KindSkip DecisionKind = "skip"
	// KindForce moves the pointer, and never changes a verdict.
	KindForce DecisionKind = "force"
)

var decisionKinds = []DecisionKind{KindSignoff, KindClearance, KindApproval, KindSkip, KindForce}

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

// Decision is a person's act. In a bundle it is signed and chained to the one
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
	// Nodes are those approved, skipped or forced to.
	Nodes []NodeID `json:"nodes,omitempty"`
	// Choice is the answer to a node's own question.
	Choice string `json:"choice,omitempty"`
	Note
	// Previous is the Hash of the decision before this one.
	Previous  Digest `json:"previous,omitempty"`
	Signature string `json:"signature,omitempty"`
	URL       string `json:"url,omitempty"`
	// Files repeats the accepted change, unsigned, to explain a stale accept.
	Files Change `json:"files,omitempty"`
}

// Payload is what the signature covers.
func (d *Decision) Payload() Fields {
	f := NewFields(
		"decision",
	).Add(string(d.Kind), string(d.Token), string(d.Loop), d.Target, string(d.Change), string(d.Brief))
	f = AddList(f, d.Reviews)
	f = AddList(f, d.Findings)
	f = AddList(f, d.Clears)
	f = AddList(f, d.Waives)
	f = AddList(f, d.Nodes)
	return f.Add(d.Choice, d.By, d.At.UTC().Format(time.RFC3339), d.Reason, string(d.Previous))
}

// Hash identifies the decision in its chain.
func (d *Decision) Hash() Digest { return d.Payload().Digest() }

// Validate implements Record.
func (d *Decision) Validate() error {
	errs := []error{oneOf("kind", d.Kind, decisionKinds...), d.validate()}
	if d.Kind == KindSignoff || d.Kind == KindApproval {
		errs = append(errs, oneOf("decision", d.Token, TokenAccept, TokenIterateDo, TokenIteratePlan, TokenDiscontinue))
	} else if d.Token != "" {
		errs = append(errs, errors.New("only a sign-off or an approval has a decision token"))
	}
	return errors.Join(errs...)
}

// Extend returns the Previous of the decision after this one, given the chain
// up to this one. That is its Hash, unless it does not follow the chain: then
// it covers both, so no copy or reordering can bring an earlier value back.
func (d *Decision) Extend(chain Digest) Digest {
	if d.Previous == chain {
		return d.Hash()
	}
	return NewFields("chain").Add(string(chain), string(d.Hash())).Digest()
}

// MaxReason bounds the reason of a decision.
const MaxReason = 16 << 10

// Now is the time to stamp a record with. No verdict reads the clock.
func Now() time.Time { return time.Now().UTC().Truncate(time.Second) }
