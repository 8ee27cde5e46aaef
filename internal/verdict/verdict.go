// Package verdict holds every rule that can turn a check green. It does no I/O
// and reads no clock: each answer is a function of a Snapshot, which is plain data.
//
// To learn what green means, read in this order:
//
//   - verdict.go: Of, which says where a loop stands.
//   - walk.go and graphs/: the walk, which stops at the first check that does not pass.
//   - check_*.go: those checks. registry.go lists them.
//   - approval.go, decision.go: what counts as a person's approval, on either graph.
//   - quorum.go: how many people must accept a PR loop, and who.
//   - gates.go, waiver.go: which gate rows are current, which are red, and which of those are waived.
//   - finding.go, guard.go: what a person must clear first.
//   - merge.go: Merge, which is what `check` gives.
//   - landing.go: the standing of a change that has landed, which is what `audit` and the hooks' guard give.
//   - thread.go, attest.go, attest_item.go: how reviews and commands on a forge become decisions.
//   - required.go: the status that the Action posts, on a pull request and in a merge queue.
package verdict

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Verdict says where a loop stands and what comes next. Only this package can
// make one that passes, and nothing can change one. The zero Verdict does not pass.
type Verdict struct {
	at   position
	step Step
}

// Of returns the verdict on a loop. For the verdict on merging its branch, use Merge.
func Of(s *Snapshot) Verdict {
	if s.Subject == NoLoop {
		p := withoutLoop(s)
		return Verdict{at: p, step: nextStep(p, s)}
	}
	p := locate(s)
	if s.Subject == ReportedLoop {
		return Verdict{at: p, step: Step{Actor: Human, Command: p.Command}}
	}
	v := Verdict{at: p, step: nextStep(p, s)}
	if v.step.Command == s.Command(acceptWords) {
		// Whenever it is pasted, it accepts what there is now or nothing.
		v.step.Command += " --content " + string(v.Shown(s))
	}
	return v
}

// acceptWords are the command that a check suggests when only a person's accept is missing.
const acceptWords = "signoff --accept"

// alone is a verdict that belongs to no place in a graph.
func alone(status Status, reason string) Verdict {
	return Verdict{at: position{answer: answer{Status: status, Reason: reason}}}
}

// held returns the verdict at the same place, held until a person takes a step.
func (v Verdict) held(reason, assignment, command string) Verdict {
	v.at.answer = answer{Status: Held, Reason: reason}
	v.step = Step{Actor: Human, Assignment: assignment, Command: command}
	return v
}

// Status is Pass, or else says what kind of thing is missing.
func (v Verdict) Status() Status { return v.at.Status }

// Reason says why, in a line.
func (v Verdict) Reason() string { return v.at.Reason }

// State is the loop's coarse state.
func (v Verdict) State() record.State { return v.at.State }

// Node is where the walk stopped.
func (v Verdict) Node() record.NodeID { return v.at.Node }

// Step is what comes next.
func (v Verdict) Step() Step { return v.step }

// Forced marks a loop that landed without being accepted, or whose pointer a person moved.
func (v Verdict) Forced() bool { return v.at.Forced }

// Imported marks another tool's loop, whose State is as it was recorded.
func (v Verdict) Imported() bool { return v.at.Imported }

// Findings are derived afresh, the cleared ones too.
func (v Verdict) Findings() []record.Finding { return slices.Clone(v.at.Findings) }

// Notes say what went stale and which decisions do not count.
func (v Verdict) Notes() []string { return slices.Clone(v.at.Notes) }

// Path is the edges that the walk took.
func (v Verdict) Path() []Edge { return slices.Clone(v.at.Path) }

// Done reports whether a person has accepted exactly this content and nothing holds it.
func (v Verdict) Done() bool { return v.at.Status == Pass && !v.at.Forced }

// Asks reports whether a work item waits for nothing but a person's answer at its node.
func (v Verdict) Asks() bool { return v.at.asks }

// Acceptable reports whether an accept is all that the loop lacks. A command
// asks this before it signs; the walk asks the same again on every read.
func (v Verdict) Acceptable() bool {
	return v.at.asks || v.at.Node == NodeApproval && v.at.Status == Waiting && len(v.Open()) == 0
}

// Passed reports whether the walk got past a node on its way to complete.
func (v Verdict) Passed(node record.NodeID) bool {
	return v.at.Status == Pass || slices.ContainsFunc(v.at.Path, func(e Edge) bool {
		return e.From == node && (e.On == onPass || e.On == onNoChange)
	})
}

// Open returns the findings that forbid an accept.
func (v Verdict) Open() []record.Finding {
	var open []record.Finding
	for _, f := range v.at.Findings {
		// The tool that an imported loop came from wanted a tick on its standing rows too.
		if f.Blocks() || v.at.Imported && f.Open {
			open = append(open, f)
		}
	}
	return open
}

// Recomputed returns the verdict with no credit for a force: a pass is held if a node never passed.
func (v Verdict) Recomputed(s *Snapshot) Verdict {
	var nodes []record.NodeID
	for _, unpassed := range NeverPassed(s) {
		nodes = append(nodes, unpassed.Node)
	}
	if v.at.Status == Pass && len(nodes) > 0 {
		v.at.answer = answer{Status: Held, Reason: "never passed: " + phrase.List(nodes)}
	}
	return v
}

// Stop is the error of a verdict that does not pass.
type Stop struct{ Reason string }

func (s *Stop) Error() string { return s.Reason }

// Err returns nil for a verdict that passes, and otherwise a Stop whose kind is the exit code.
func (v Verdict) Err() error {
	kind := fault.Held
	switch v.at.Status {
	case Pass:
		return nil
	case Waiting:
		kind = fault.Waiting
	case Failed:
		kind = fault.Infra
	case Owed, Held:
	}
	return &fault.Error{Kind: kind, Err: &Stop{Reason: v.at.Reason}}
}
