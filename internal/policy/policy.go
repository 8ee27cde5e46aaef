// Package policy holds the rules that stop work early: six that ship, and a
// repository's own in Starlark. A policy reads records and does no I/O. It can
// hold a loop or raise a finding, and can never accept.
package policy

import (
	"cmp"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Policy judges a loop. Package verdict decides when to ask it.
type Policy interface{ Judge(*Loop) Verdict }

// Verdict is a policy's answer. The zero Verdict is Proceed.
type Verdict struct {
	Hold     *Hold
	Findings []record.Finding
	// Notes are shown, and decide nothing.
	Notes []string
}

// add takes in a later verdict. The first hold stands.
func (v *Verdict) add(later Verdict) {
	v.Hold = cmp.Or(v.Hold, later.Hold)
	v.Findings = append(v.Findings, later.Findings...)
	v.Notes = append(v.Notes, later.Notes...)
}

// Proceed raises no objection.
var Proceed Verdict

// Hold says why work must not go on, and how it can.
type Hold struct {
	Reason, Assignment string
	// Command is the words after "git pdca" that come next. Empty is "next".
	Command string
	// Role owes a record that the policy needs.
	Role record.Role
	// Escalates says that an automatic rebuild was due, and that this hold hands the loop to a person instead.
	Escalates bool
}

// Loop is all that a policy may know.
type Loop struct {
	ID     record.LoopID
	Target string
	Config *config.Config
	// Bundle holds only the records about today's content. Its Brief is not nil.
	*record.Bundle
	Change record.Change
	// Failed are the gating gates that failed and are not waived.
	Failed []record.GateResult
	// Open are the findings that forbid an accept. It is empty while they are being raised.
	Open []record.Finding
	// Cleared reports whether a person has cleared a finding.
	Cleared func(record.Finding) bool
	Inputs
}

// Inputs are what policies need beyond the records. The caller reads each only if a policy will look at it.
type Inputs struct {
	// Extensions are the default branch's, and Proposed those that the change adds or edits.
	Extensions, Proposed []*Extension
	// OpenLoops are those of the shared ledger, oldest first.
	OpenLoops []record.LoopID
	// Lines counts the added and removed lines of the files that ToCount lists.
	Lines int
	// AbsentTools are declared tools whose probe fails here. Unlike the rest it
	// is not from commits, so it only ever holds a loop that has no attempt.
	AbsentTools []string
}

// runner returns what will do a role in the attempt in hand.
func (l *Loop) runner(role record.Role) record.Runner {
	return l.Config.Binding(role, l.Brief, l.AttemptNumber()).Runner
}

func (l *Loop) openFindings(match func(record.Finding) bool) []record.Finding {
	var open []record.Finding
	for _, f := range l.Open {
		if match(f) {
			open = append(open, f)
		}
	}
	return open
}

// raise returns a finding that brings a hold with it, until a person clears it.
func (l *Loop) raise(f record.Finding, hold Hold) Verdict {
	v := Verdict{Findings: []record.Finding{f}}
	if !l.Cleared(f) {
		hold.Assignment += " To go on as it is, clear " + string(f.ID) + "."
		v.Hold = &hold
	}
	return v
}

// All is the policy that holds where the first of its policies does, with the
// findings and notes of each.
type All []Policy

// Judge implements Policy.
func (all All) Judge(l *Loop) Verdict {
	var sum Verdict
	for _, p := range all {
		sum.add(p.Judge(l))
	}
	return sum
}
