package verdict

import (
	"cmp"
	"fmt"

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

// answer is what one check says. The zero answer does not pass.
type answer struct {
	Status Status
	Reason string
	// Action is what the driver can do about it.
	Action Action
	// Actor must do the Assignment and then run the Command.
	Actor      Actor
	Assignment string
	Command    string
	// Begins is as in Step.
	Begins record.LoopID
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

var pass = answer{Status: Pass}

// position is where the walk stopped, and why.
type position struct {
	State record.State
	Node  record.NodeID
	// answer is of the check that stopped the walk. It passes only at complete.
	answer
	Forced   bool
	Imported bool
	Findings []record.Finding
	Notes    []string
	Path     []Edge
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

// locate walks the graph from its start, and returns where the loop stands.
func locate(s *Snapshot) position {
	if s.isImported() {
		return imported(s)
	}
	f := derive(s)
	p := f.stop()
	if s.isHistory() {
		return fromHistory(p, s)
	}
	p.Notes = append(f.notes(p), f.remarks...)
	return p
}

// stop is where the walk ends, once a force and the graph's holds have had their say.
func (f *facts) stop() position {
	g := GraphOf(f.Graph)
	p := f.applyForce(g, f.walk(g, g.Start))
	if hold := f.firstUnpassed(g.Holds); hold.Status != Pass {
		if p.Status == Pass {
			last := g.Node(p.Path[len(p.Path)-1].From)
			p.Node, p.State = last.ID, last.State
		}
		p.answer = hold
	}
	p.Findings = f.findings
	return p
}

func (f *facts) walk(g *Graph, from record.NodeID) position {
	p, node := position{answer: pass}, g.Node(from)
	for len(node.Checks) > 0 && p.Status == Pass {
		p.answer = f.judge(node)
		if p.Status != Pass && p.outcome == "" {
			break
		}
		on := cmp.Or(p.outcome, onPass)
		next := g.follow(node.ID, on)
		if next == nil {
			p.answer = answer{Status: Held, Reason: fmt.Sprintf("node %s has no edge for %s", node.ID, on)}
			break
		}
		p.Path, node = append(p.Path, Edge{From: node.ID, On: on, To: next.ID}), next
	}
	p.Node, p.State = node.ID, cmp.Or(p.state, node.State)
	return p
}

// judge gives a node's verdict.
func (f *facts) judge(node *Node) answer {
	if d := f.skip(node); d != nil {
		return answer{Status: Pass, Reason: "skipped by " + said(d.Note), Skipped: true}
	}
	f.node = node
	return f.firstUnpassed(node.Checks)
}

// firstUnpassed runs checks in order, up to one that stops or redirects the walk.
func (f *facts) firstUnpassed(uses []Use) answer {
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

// NodeVerdict is what one node says, taken on its own.
type NodeVerdict struct {
	Node   record.NodeID `json:"node"`
	Status Status        `json:"status"`
	// Skipped marks a pass that a person's choice gave, not evidence.
	Skipped bool   `json:"skipped"`
	Reason  string `json:"reason"`
}

// Nodes judges every node on the way to complete, whatever the nodes before it said.
func Nodes(s *Snapshot) []NodeVerdict { return derive(s).nodes() }

// NeverPassed lists the nodes that do not pass once forces count for nothing,
// an inner loop's included. For a landed loop, they are those of its landing.
func NeverPassed(s *Snapshot) []record.Unpassed {
	if s.Subject == NoLoop || s.isImported() {
		return nil
	}
	if s.Landing != nil {
		return s.Landing.NeverPassed
	}
	if s.Subject == LandedLoop && s.Report != nil {
		return s.Report.Merge.NeverPassed
	}
	f := derive(s)
	f.recomputing = true
	var unpassed []record.Unpassed
	for _, n := range f.nodes() {
		if n.Status != Pass {
			unpassed = append(unpassed, record.Unpassed{Node: n.Node, Reason: n.Reason})
		}
	}
	return unpassed
}

func (f *facts) nodes() []NodeVerdict {
	g := GraphOf(f.Graph)
	var verdicts []NodeVerdict
	for node := g.Node(g.Start); len(node.Checks) > 0; {
		v := f.judge(node)
		verdicts = append(verdicts, NodeVerdict{Node: node.ID, Status: v.Status, Skipped: v.Skipped, Reason: v.Reason})
		on := onPass
		if v.Status == Pass {
			on = cmp.Or(v.outcome, onPass)
		}
		node = g.follow(node.ID, on)
	}
	return verdicts
}
