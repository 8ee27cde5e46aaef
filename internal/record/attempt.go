package record

import (
	"errors"
	"slices"
	"strings"
)

// Role names a job that a person or an agent does in a loop.
type Role string

// The roles that ship with the product.
const (
	Builder      Role = "builder"
	Reviewer     Role = "reviewer"
	Security     Role = "security"
	Adversary    Role = "adversary"
	Planner      Role = "planner"
	PlanReviewer Role = "plan-reviewer"
	Sizer        Role = "sizer"
	Splitter     Role = "splitter"
	Publisher    Role = "publisher"
	Act          Role = "act"
)

// ReviewName is "review:ROLE": the source of a review's findings, and the name by which a person waives it.
func (r Role) ReviewName() string { return reviewPrefix + string(r) }

// ReviewNamed is the reverse of ReviewName.
func ReviewNamed(name string) (Role, bool) {
	role, ok := strings.CutPrefix(name, reviewPrefix)
	return Role(role), ok
}

const reviewPrefix = "review:"

// Attempt records who built which change.
type Attempt struct {
	Header
	Binding
	Author
	// AssistedBy lists the agents that worked on this attempt or an earlier one, beside Runner. It only grows.
	AssistedBy []Assistant `json:"assisted_by,omitempty"`
	// Notes are the builder's self-review. No reviewer sees them.
	Notes               string   `json:"notes,omitempty"`
	MissingDependencies []string `json:"missing_dependencies,omitempty"`
	// ConfirmedMissing holds those that a configured probe found missing too.
	ConfirmedMissing []string `json:"confirmed_missing,omitempty"`
	Files            Change   `json:"files,omitempty"`
}

// Validate implements Record.
func (a *Attempt) Validate() error { return errors.Join(a.Binding.validate(), a.Author.validate()) }

// CarryForward says why an attempt was archived. The next attempt starts from it.
type CarryForward struct {
	Header
	Binding
	// Iteration is the N of iteration-v<N>.
	Iteration int   `json:"iteration"`
	Token     Token `json:"decision"`
	// Decision is the hash of the rejection. It is empty for an automatic rebuild.
	Decision Digest `json:"decision_hash,omitempty"`
	// Others are the hashes of further rejections of the same attempt.
	Others   []Digest     `json:"other_decisions,omitempty"`
	By       string       `json:"by,omitempty"`
	Reason   string       `json:"reason,omitempty"`
	Comments []Comment    `json:"comments,omitempty"`
	Gates    []GateResult `json:"failed_gates,omitempty"`
	Findings []Finding    `json:"findings,omitempty"`
	// AssistedBy keeps the attempt's.
	AssistedBy []Assistant `json:"assisted_by,omitempty"`
	// HostFault marks a round that the machine spoilt, which is not charged to the change.
	HostFault bool `json:"host_fault,omitempty"`
}

// Answers reports whether the attempt was archived for the rejection with a hash.
func (c *CarryForward) Answers(rejection Digest) bool {
	return c.Decision == rejection || slices.Contains(c.Others, rejection)
}

// Automatic reports whether the driver, not a person, asked for the rebuild.
func (c *CarryForward) Automatic() bool { return c.Decision == "" }

// Validate implements Record.
func (c *CarryForward) Validate() error {
	return errors.Join(c.validate(), oneOf("decision", c.Token, TokenIterateDo, TokenIteratePlan))
}
