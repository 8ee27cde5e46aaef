package record

import (
	"fmt"
	"strings"
)

// Runner names what a role is bound to: one of the constants, or a vendor's agent.
type Runner string

// The runners that are not vendors. Package agent lists the vendors.
const (
	// Manual prints the assignment and waits for `complete`.
	Manual Runner = "manual"
	// Signoff leaves a review to the person who accepts.
	Signoff Runner = "signoff"
	// Command is a program of the user's.
	Command Runner = "command"
	// Stub answers in a rehearsal. Its output is never accepted or published.
	Stub Runner = "stub"
)

const maxVendorName = 32

// Unattended reports whether the driver can run the role without a person.
func (r Runner) Unattended() bool { return r != Manual && r != Signoff && r != "" }

// IsVendor reports whether the runner is a vendor's agent. That is any other
// name of lower-case letters, digits and hyphens, since a record may come from a
// release that has more vendors. agent.Known says which ones this binary can run.
func (r Runner) IsVendor() bool {
	switch r {
	case "", Manual, Signoff, Command, Stub:
		return false
	}
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789-"
	return len(r) <= maxVendorName && strings.Trim(string(r), allowed) == ""
}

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
	if r := a.Runner; r == Manual || r == Command || r == Stub || r.IsVendor() {
		return nil
	}
	return fmt.Errorf("runner is %q, not %q, %q, %q or a vendor's name", a.Runner, Manual, Command, Stub)
}
