package record

import "errors"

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

// Runner names what a role is bound to.
type Runner string

// The runners.
const (
	// Manual prints the assignment and waits for `complete`.
	Manual Runner = "manual"
	// Signoff leaves a review to the person who accepts.
	Signoff Runner = "signoff"
	Claude  Runner = "claude"
	Codex   Runner = "codex"
	Gemini  Runner = "gemini"
	Command Runner = "command"
	// Stub answers in a rehearsal. Its output is never accepted or published.
	Stub Runner = "stub"
)

// Unattended reports whether the driver can run the role without a person.
func (r Runner) Unattended() bool { return r != Manual && r != Signoff && r != "" }

// Author says who did a role's work.
type Author struct {
	Runner Runner `json:"runner"`
	Model  string `json:"model,omitempty"`
	// By is the git identity of the person, for a manual role.
	By string `json:"by,omitempty"`
	// Confinement lists the restrictions that applied to the runner.
	Confinement []string `json:"confinement,omitempty"`
}

func (a Author) validate() error {
	return oneOf("runner", a.Runner, Manual, Claude, Codex, Gemini, Command, Stub)
}

// Attempt records who built which change.
type Attempt struct {
	Header
	Binding
	Author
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
	Decision Digest       `json:"decision_hash,omitempty"`
	By       string       `json:"by,omitempty"`
	Reason   string       `json:"reason,omitempty"`
	Gates    []GateResult `json:"failed_gates,omitempty"`
	Findings []Finding    `json:"findings,omitempty"`
	// HostFault marks a round that the machine spoilt, which is not charged to the change.
	HostFault bool `json:"host_fault,omitempty"`
}

// Automatic reports whether the driver, not a person, asked for the rebuild.
func (c *CarryForward) Automatic() bool { return c.Decision == "" }

// Validate implements Record.
func (c *CarryForward) Validate() error {
	return errors.Join(c.validate(), oneOf("decision", c.Token, TokenIterateDo, TokenIteratePlan))
}
