package verdict

import (
	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Subject says what a snapshot is of.
type Subject int

// The subjects.
const (
	// NoLoop is a branch that has begun no loop.
	NoLoop Subject = iota
	// OpenLoop is a PR loop on its own branch.
	OpenLoop
	// WorkItem is a work item, on its own branch or as another one has it.
	WorkItem
	// LandedLoop is a PR loop that is on its target.
	LandedLoop
	// ImportedLoop is another tool's history. It counts as landed, and never passes.
	ImportedLoop
	// ReportedLoop is an unmerged PR loop that only the ledger knows. It never passes.
	ReportedLoop
)

// Landed reports whether the subject is on its target, and so takes no more records.
func (s Subject) Landed() bool { return s == LandedLoop || s == ImportedLoop }

// Snapshot is all that a verdict depends on. It is plain data, read from
// commits, but for the few fields that say where else they come from.
type Snapshot struct {
	Subject Subject
	// ID is empty for NoLoop.
	ID    record.LoopID
	Graph record.GraphName
	// Config is the default branch's. Enforced is false while that has none,
	// and the head's is used. Unpushed says that only origin's copy has none.
	Config             *config.Config
	Enforced, Unpushed bool
	// Program begins a suggested command. Name and Flags are what it needs to
	// address this loop, such as "fix" and " --base v2".
	Program, Name, Flags string
	// Elsewhere is the loop's branch if that is local and not checked out.
	Elsewhere string

	// Bundle is the records at the head, current or not.
	Bundle *record.Bundle
	// Brief is brief.md as it reads now. It is nil if the file is absent, or
	// if BriefErr says why it cannot be read.
	Brief    *record.Brief
	BriefErr error
	// Signatures has what verifying each of Bundle.Decisions found, in their
	// order. A decision with no entry does not count.
	Signatures []Signature
	// Remote is what has been fetched and not yet pulled.
	Remote Remote
	// Authors made the change: the e-mail addresses of its commits, and as "@login"
	// whoever opened its pull request. They are read only if the policy asks.
	Authors []string
	// Assistants are the agents that the change's commits name. They too are read only if the policy asks.
	Assistants []record.Assistant
	// Attested are decisions given on the forge, oldest first.
	Attested []*record.Decision
	// Resolved is set when the tracker has settled the loop's ticket.
	Resolved bool
	// Report is the ledger's report of a LandedLoop's merge, if it has one,
	// or its last report of a ReportedLoop.
	Report *record.Report
	// Landing is the verdict that history gave a LandedLoop. It is nil if the commits do not show how it landed.
	Landing *Landing
	// Pull is set when a change with no loop is seen through its pull request.
	Pull *PullRequest

	// Target is the branch that the change will finally land on.
	Target string
	// InBase lists the brief's prerequisites that the change is built on.
	InBase []record.LoopID
	// Problems are faults of the branch's history, each a reason to hold.
	Problems []string
	// Remedy is the command that mends the first of them, if one does.
	Remedy string

	// Diff is everything that the branch changes; Change leaves out the records.
	// Of a loop that has no branch, the fields from Change to Gates are what it recorded.
	Diff, Change record.Change
	Binding      record.Binding
	Tree         record.Digest
	Gates        []Gate
	// Replayed has the digests of other changes, named by the records, whose replay on today's base is Change.
	Replayed []record.Digest
	// SameScripts lists changed package.json files whose scripts are as they were.
	SameScripts []string
	// Policy is what only policies read.
	Policy policy.Inputs

	// Item is set for a WorkItem, whose Binding and Tree are its Content and Code.
	Item *Item
}

// Signature is what verifying a decision against the listed signers found.
type Signature struct {
	Valid bool
	// Former marks a sound signature by a key that was once listed for that name, and no longer is.
	Former bool
	// Flaw says why it is not valid.
	Flaw string
	// Key is the fingerprint of the key that signed.
	Key string
}

// vouchesFor reports whether the signature lets a decision count. A refusal outlasts its signer's key.
func (sig Signature) vouchesFor(d *record.Decision) bool {
	return sig.Valid || sig.Former && d.Token.Refuses()
}

// Signed reports whether the bundle's decision number i, from 0, has a signature that lets it count.
func (s *Snapshot) Signed(i int) bool {
	return i < len(s.Signatures) && s.Signatures[i].vouchesFor(s.Bundle.Decisions[i])
}

// isHistory reports whether the loop is judged by what it recorded, and not by today's tree and policy.
func (s *Snapshot) isHistory() bool { return s.Subject.Landed() || s.Subject == ReportedLoop }

func (s *Snapshot) isImported() bool { return s.Subject.Landed() && s.Bundle.Imported != nil }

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

// Current returns the bundle without the records that judged other content.
func (s *Snapshot) Current() *record.Bundle {
	b := *s.Bundle
	b.Brief, b.Gates, b.Reviews = s.Brief, &record.Gates{}, nil
	if b.Attempt != nil && !s.IsContent(b.Attempt.Binding) {
		b.Attempt = nil
	}
	for _, g := range s.Gates {
		if row := s.Row(g); row != nil {
			// What the row says of the gate is only a copy of the policy.
			current := *row
			current.Gating, current.Cmd, current.Tier = g.IsGating(), g.Cmd, g.Tier
			current.Builtin = string(g.Builtin)
			b.Gates.Rows = append(b.Gates.Rows, current)
		}
	}
	for _, r := range s.Bundle.Reviews {
		if s.Reviewed(r) {
			b.Reviews = append(b.Reviews, r)
		}
	}
	return &b
}
