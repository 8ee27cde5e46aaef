// Package verdict says where a loop stands and what comes next. Both are pure
// functions of a Snapshot: no I/O, no clock, and no prose.
package verdict

import (
	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Snapshot is all that a loop's state depends on. It is read from commits,
// apart from Attested and Resolved, which the caller read from GitHub.
type Snapshot struct {
	ID    record.LoopID
	Graph record.GraphName
	// Config is the default branch's. Enforced is false while that has none,
	// and the head's is used. Unpushed says that only origin's copy has none.
	Config             *config.Config
	Enforced, Unpushed bool
	// Program begins a suggested command, and Flags are what it needs to
	// address this loop, such as " --base v2".
	Program, Flags string

	// Bundle is the records at the head, current or not.
	Bundle *record.Bundle
	// Brief is brief.md as it reads now. It is nil if the file is absent, or
	// if BriefErr says why it cannot be read.
	Brief    *record.Brief
	BriefErr error
	// Verify checks a decision's signature against the listed signers.
	Verify func(*record.Decision) error
	// Attested are decisions given on GitHub, oldest first.
	Attested []*record.Decision
	// Resolved is set when the tracker has settled the loop's ticket.
	Resolved bool

	// Landed marks a loop that is on its target. Binding, Change, Tree and
	// Gates are then those that it recorded.
	Landed bool
	// Target is the branch that the change will finally land on.
	Target string
	// InBase lists the brief's prerequisites that the change is built on.
	InBase []record.LoopID
	// Problems are faults of the branch's history, each a reason to hold.
	Problems []string
	// Remedy is the command that mends the first of them, if one does.
	Remedy string

	// Diff is everything that the branch changes; Change leaves out the records.
	Diff, Change record.Change
	Binding      record.Binding
	Tree         record.Digest
	Gates        []Gate
	// SameScripts lists changed package.json files whose scripts are as they were.
	SameScripts []string
	// Policy is what only policies read.
	Policy policy.Inputs

	// Item is set for a work item, whose Binding and Tree are its Content and Code.
	Item *Item
}

// Gate is a gate that applies to the loop, with the digests that a row must
// have to be current.
type Gate struct {
	config.Gate
	Digest record.Digest
	// InputsDigest is empty when the gate is bound to the whole tree.
	InputsDigest record.Digest
}

// Dir is the loop's directory.
func (s *Snapshot) Dir() string { return s.ID.Dir(s.Config.Project.Root) }

// Runner returns what a role is bound to for the attempt in hand.
func (s *Snapshot) Runner(role record.Role) record.Runner {
	return s.Config.Binding(role, s.Brief, s.Bundle.AttemptNumber()).Runner
}

// Row returns the row that a gate recorded for today's content and
// definition, or nil.
func (s *Snapshot) Row(g Gate) *record.GateResult {
	row := s.Bundle.Gates.Row(g.ID)
	if row == nil || row.Definition != g.Digest {
		return nil
	}
	if row.Tree != s.Tree && (g.InputsDigest == "" || row.Inputs != g.InputsDigest) {
		return nil
	}
	return row
}

// Current returns the bundle without the records that judged other content.
func (s *Snapshot) Current() *record.Bundle {
	b := *s.Bundle
	b.Brief, b.Gates, b.Reviews = s.Brief, &record.Gates{}, nil
	if b.Attempt != nil && b.Attempt.Binding != s.Binding {
		b.Attempt = nil
	}
	for _, g := range s.Gates {
		if row := s.Row(g); row != nil {
			// What the row says of the gate is only a copy of the policy.
			current := *row
			current.Gating, current.Cmd, current.Tier = g.IsGating(), g.Cmd, g.Tier
			b.Gates.Rows = append(b.Gates.Rows, current)
		}
	}
	for _, r := range s.Bundle.Reviews {
		if r.Judged(s.Binding) {
			b.Reviews = append(b.Reviews, r)
		}
	}
	return &b
}

// Command returns a command line for this loop.
func (s *Snapshot) Command(words string) string { return s.Program + " " + words + s.Flags }
