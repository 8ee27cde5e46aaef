package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Status is what a check says.
type Status string

// The statuses.
const (
	Pass Status = "pass"
	// Owed means that the driver can take the Action, with nobody's help.
	Owed Status = "owed"
	// Waiting means that it is the turn of a person or a manual role.
	Waiting Status = "waiting"
	// Held means that something must be mended first.
	Held Status = "held"
	// Failed means that a tool gave no verdict. The Action tries again.
	Failed Status = "failed"
)

// Verdict is a check's answer. The zero Verdict does not pass.
type Verdict struct {
	Status Status
	Reason string
	// Action is what the driver can do about it.
	Action Action
	// Actor must do the Assignment and then run the Command.
	Actor      Actor
	Assignment string
	Command    string
	// Roles are those whose work is missing.
	Roles []record.Role
	// Skipped marks a pass that a person's choice gave, not evidence.
	Skipped bool

	// outcome takes another edge than pass, and state replaces the node's own.
	outcome Outcome
	state   record.State
	// asks is set when only a person's approval is missing.
	asks  bool
	merge mergeRule
}

var pass = Verdict{Status: Pass}

// Position is where a loop stands, and why.
type Position struct {
	State record.State
	Node  record.NodeID
	// Verdict is of the check that stopped the walk. It passes only at complete.
	Verdict
	// Forced marks a loop that landed without being accepted, or whose pointer a person moved.
	Forced bool
	// Imported marks another tool's loop, whose State is as it was recorded.
	Imported bool
	// Findings are derived afresh, the cleared ones too.
	Findings []record.Finding
	// Notes say what went stale and which decisions do not count.
	Notes []string
	// Path is the edges that the walk took.
	Path []Edge
}

// Done reports whether a person has accepted exactly this content and nothing holds it.
func (p Position) Done() bool { return p.Status == Pass && !p.Forced }

// Asks reports whether a work item waits for nothing but a person's answer at its node.
func (p Position) Asks() bool { return p.asks }

// Passed reports whether the walk got past a node on its way to complete.
func (p Position) Passed(node record.NodeID) bool {
	return p.Status == Pass || slices.ContainsFunc(p.Path, func(e Edge) bool { return e.From == node && (e.On == onPass || e.On == onNoChange) })
}

// Open returns the findings that forbid an accept.
func (p Position) Open() []record.Finding {
	var open []record.Finding
	for _, f := range p.Findings {
		// The old tool wanted a tick on its standing rows too.
		if f.Blocks() || p.Imported && f.Open {
			open = append(open, f)
		}
	}
	return open
}

// facts are a snapshot and what several checks derive from it.
type facts struct {
	*Snapshot
	// current holds only the records about today's content.
	current    *record.Bundle
	decisions  decisions
	clearances map[record.FindingID]decisions
	findings   []record.Finding

	// node is the one being judged, and remarks are what its checks add to the notes.
	node    *Node
	remarks []string
	// recomputing makes forces count for nothing, an inner loop's too.
	recomputing bool
}

func (f *facts) remark(format string, args ...any) {
	f.remarks = append(f.remarks, fmt.Sprintf(format, args...))
}

func derive(s *Snapshot) *facts {
	f := &facts{Snapshot: s, current: s.Current(), decisions: judgeDecisions(s)}
	f.clearances = f.decisions.byFinding()
	f.findings = f.deriveFindings()
	return f
}

// State returns where the loop stands.
func State(s *Snapshot) Position {
	if s.Landed && s.Bundle.Imported != nil {
		return imported(s)
	}
	f, g := derive(s), GraphOf(s.Graph)
	p := f.applyForce(g, f.walk(g, g.Start))
	if hold := f.firstUnpassed(g.Holds); hold.Status != Pass {
		if p.Status == Pass {
			last := g.Node(p.Path[len(p.Path)-1].From)
			p.Node, p.State = last.ID, last.State
		}
		p.Verdict = hold
	}
	p.Findings = f.findings
	if s.Landed {
		return landed(p, s)
	}
	p.Notes = append(f.notes(p), f.remarks...)
	return p
}

func landed(p Position, s *Snapshot) Position {
	p.State, p.Node, p.Forced = record.Complete, NodeComplete, p.Status != Pass
	p.Verdict = Verdict{Status: Pass, Reason: "landed on " + s.Target}
	if p.Forced {
		p.Reason += " without being accepted"
	}
	return p
}

func (f *facts) walk(g *Graph, from record.NodeID) Position {
	var p Position
	node := g.Node(from)
	for p.Verdict = pass; len(node.Checks) > 0 && p.Status == Pass; {
		p.Verdict = f.judge(node)
		if p.Status != Pass && p.outcome == "" {
			break
		}
		on := cmp.Or(p.outcome, onPass)
		next := g.follow(node.ID, on)
		if next == nil {
			p.Verdict = Verdict{Status: Held, Reason: fmt.Sprintf("node %s has no edge for %s", node.ID, on)}
			break
		}
		p.Path, node = append(p.Path, Edge{From: node.ID, On: on, To: next.ID}), next
	}
	p.Node, p.State = node.ID, cmp.Or(p.state, node.State)
	return p
}

// judge gives a node's verdict.
func (f *facts) judge(node *Node) Verdict {
	if d := f.skip(node); d != nil {
		return Verdict{Status: Pass, Reason: "skipped by " + said(d.Note), Skipped: true}
	}
	f.node = node
	return f.firstUnpassed(node.Checks)
}

// firstUnpassed runs checks in order, up to one that stops or redirects the walk.
func (f *facts) firstUnpassed(uses []Use) Verdict {
	passed := pass
	for _, use := range uses {
		v := lookup(use.Check)(f, use)
		if v.Status != Pass || v.outcome != "" {
			return v
		}
		passed.Reason, passed.Skipped = cmp.Or(passed.Reason, v.Reason), passed.Skipped || v.Skipped
	}
	return passed
}

// NodeVerdict is one node's verdict, taken on its own.
type NodeVerdict struct {
	Node record.NodeID
	Verdict
}

// Recompute is Nodes with no credit for a force, an inner loop's included.
func Recompute(s *Snapshot) []NodeVerdict {
	f := derive(s)
	f.recomputing = true
	return f.nodes()
}

// Nodes judges every node on the way to complete, whatever the nodes before it said.
func Nodes(s *Snapshot) []NodeVerdict { return derive(s).nodes() }

func (f *facts) nodes() []NodeVerdict {
	g := GraphOf(f.Graph)
	var verdicts []NodeVerdict
	for node := g.Node(g.Start); len(node.Checks) > 0; {
		v := f.judge(node)
		verdicts = append(verdicts, NodeVerdict{Node: node.ID, Verdict: v})
		on := onPass
		if v.Status == Pass {
			on = cmp.Or(v.outcome, onPass)
		}
		node = g.follow(node.ID, on)
	}
	return verdicts
}
