package driver

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

func (v *View) graph() *verdict.Graph { return verdict.GraphOf(v.Snapshot.Graph) }

// draft begins a decision that needs a reason, on a loop that can still take one.
func (v *View) draft(kind record.DecisionKind, reason string) (*record.Decision, error) {
	if strings.TrimSpace(reason) == "" {
		return nil, fault.Usagef("this needs --reason, which goes on the record")
	}
	if v.State == record.Discontinued {
		return nil, fault.Heldf("%s was %s", v.Snapshot.ID, v.Reason)
	}
	d := verdict.Draft(kind, v.Position, v.Snapshot)
	d.Reason = reason
	return d, nil
}

// Force drafts a force to a node. One to where the loop really stands undoes an earlier force.
func (v *View) Force(to record.NodeID, reason string) (*record.Decision, error) {
	g := v.graph()
	if !g.OnTheWay(to) {
		return nil, fault.Usagef("there is no node %q to force to%s", to, suggest.Hint(to, slices.DeleteFunc(g.NodeIDs(), func(id record.NodeID) bool { return !g.OnTheWay(id) })))
	}
	d, err := v.draft(record.KindForce, reason)
	switch {
	case err != nil || v.Node == to:
		return nil, err
	case v.Snapshot.Brief == nil:
		return nil, fault.Heldf("there is nothing to force: %s", v.Reason)
	case !v.Forced && (v.Status == verdict.Pass || v.Passed(to)):
		return nil, fault.Heldf("%s has passed, and a force changes no verdict; send the work back with %s", to, v.Snapshot.Command("signoff --iterate-do --reason WHAT"))
	}
	d.Nodes = []record.NodeID{to}
	return d, nil
}

// skippable turns the names of nodes and skip sets into nodes, and refuses any that is required.
func (v *View) skippable(names []string) ([]record.NodeID, error) {
	g := v.graph()
	known := slices.Sorted(maps.Keys(g.SkipSets))
	for _, id := range g.NodeIDs() {
		known = append(known, string(id))
	}
	var ids []record.NodeID
	for _, name := range names {
		name = strings.TrimSpace(name)
		switch node := g.Node(record.NodeID(name)); {
		case g.SkipSets[name] != nil:
			ids = append(ids, g.SkipSets[name]...)
		case node == nil:
			return nil, fault.Usagef("there is no node or skip set %q%s", name, suggest.Hint(name, known))
		case !node.Skippable:
			return nil, fault.Heldf("%s is required, so it cannot be skipped", name)
		default:
			ids = append(ids, node.ID)
		}
	}
	return slices.DeleteFunc(g.NodeIDs(), func(id record.NodeID) bool { return !slices.Contains(ids, id) }), nil
}

// Skip drafts the decision that declares nodes away. It returns nil if they all are.
func (v *View) Skip(names []string, reason string) (*record.Decision, error) {
	ids, err := v.skippable(names)
	if err != nil {
		return nil, err
	}
	d, err := v.draft(record.KindSkip, reason)
	switch {
	case err != nil:
		return nil, err
	case v.Node == v.graph().Start:
		return nil, fault.Heldf("the phases are not chosen yet; run %s", v.Snapshot.Command("graph select --skip "+strings.Join(names, ",")+" --reason WHY"))
	}
	for _, n := range verdict.Nodes(v.Snapshot) {
		if !n.Skipped && slices.Contains(ids, n.Node) {
			d.Nodes = append(d.Nodes, n.Node)
		}
	}
	if len(d.Nodes) == 0 {
		return nil, nil
	}
	return d, nil
}

// Select drafts the answer at phase-selection, which replaces any earlier one and its skips.
func (v *View) Select(choice verdict.Selection, skips []string, reason string) (*record.Decision, error) {
	s := v.Snapshot
	if s.Item == nil {
		return nil, fault.Usagef("%s is a PR loop, and only a work item has phases to choose", s.ID)
	}
	ids, err := v.skippable(skips)
	switch {
	case err != nil:
		return nil, err
	case len(ids) > 0 && strings.TrimSpace(reason) == "":
		return nil, fault.Usagef("--skip needs --reason, which goes on the record")
	case v.State == record.Discontinued || v.Node == v.graph().Start && !v.Asks():
		return nil, fault.Heldf("not chosen: %s", v.Reason)
	}
	d := verdict.Draft(record.KindSkip, v.Position, s)
	d.Binding, d.Nodes, d.Choice, d.Reason = verdict.Approves(s, v.graph().Start), ids, choice.Choice(), reason
	return d, nil
}

// Release drafts the decision that ends the wait for an abandoned loop. It returns nil if one stands.
func (v *View) Release(id record.LoopID, reason string) (*record.Decision, error) {
	if _, err := v.draft(record.KindClearance, reason); err != nil {
		return nil, err
	}
	var known []record.LoopID
	for _, inner := range verdict.InnerLoops(v.Snapshot) {
		switch known = append(known, inner.ID); {
		case inner.ID != id:
		case inner.Standing == record.LoopReleased:
			return nil, nil
		case inner.Standing != record.LoopAbandoned:
			return nil, fault.Heldf("%s is %s, and only an abandoned loop can be released; close its pull request, or discontinue it", id, inner.Standing)
		default:
			d := verdict.Release(v.Snapshot, inner)
			d.Reason = reason
			return d, nil
		}
	}
	return nil, fault.Usagef("%s has no loop %s%s", v.Snapshot.ID, id, suggest.Hint(id, known))
}

// answer drafts a person's answer at a work item's node. A request for changes
// goes to the approval that is next, and iterate-plan to the first of all.
func (v *View) answer(token record.Token, reason string) (*record.Decision, error) {
	s, g := v.Snapshot, v.graph()
	node := v.Node
	switch {
	case token == record.TokenAccept && node == g.Start:
		return v.Select(verdict.Selection{}, nil, reason)
	case token == record.TokenAccept:
	case node == g.Start:
		return nil, fault.Heldf("there is nothing to send back: %s", v.Reason)
	default:
		node = v.approvalFor(token)
	}
	d := verdict.Draft(record.KindApproval, v.Position, s)
	d.Token, d.Reason, d.Nodes, d.Binding, d.Files = token, reason, []record.NodeID{node}, verdict.Approves(s, node), verdict.Approved(s, node)
	return d, nil
}

func (v *View) approvalFor(token record.Token) record.NodeID {
	g, at := v.graph(), v.Node
	if at == verdict.NodeEscalated {
		at = v.Path[len(v.Path)-1].From
	}
	for _, n := range verdict.Nodes(v.Snapshot)[1:] {
		// An approval whose documents were skipped has nothing to revise.
		if g.Node(n.Node).Asks() && !n.Skipped && (token == record.TokenIteratePlan || !g.Before(n.Node, at)) {
			return n.Node
		}
	}
	return verdict.NodeHumanApproval
}

// NodeResult is one node's verdict, taken on its own.
type NodeResult struct {
	Node    record.NodeID  `json:"node"`
	Status  verdict.Status `json:"status"`
	Skipped bool           `json:"skipped"`
	Reason  string         `json:"reason"`
}

// Nodes judges every node of the loop on its own.
func (v *View) Nodes() []NodeResult {
	var results []NodeResult
	for _, n := range verdict.Nodes(v.Snapshot) {
		results = append(results, NodeResult{Node: n.Node, Status: n.Status, Skipped: n.Skipped, Reason: n.Reason})
	}
	return results
}

// ownGraphs lists the graph files in the policy's tree. They are never read.
func (p *Project) ownGraphs() ([]string, error) {
	var files []string
	var errs []error
	for _, dir := range []string{record.DirPolicy, record.DirPolicy + "/graphs", ".the-loop"} {
		errs = append(errs, p.Repo.Walk(p.PolicyTree, dir, func(name string, _ gitstate.Entry) bool {
			stem := strings.TrimSuffix(strings.TrimSuffix(name, ".yaml"), ".yml")
			if stem != name && (stem == "graph" || strings.HasPrefix(stem, "pdlc") || strings.HasSuffix(dir, "/graphs")) {
				files = append(files, dir+"/"+name)
			}
			return false
		}))
	}
	return files, errors.Join(errs...)
}

// WarnOfOwnGraphs says that a repository's own graph files are ignored, if it has any.
func (p *Project) WarnOfOwnGraphs() error {
	files, err := p.ownGraphs()
	if len(files) > 0 {
		p.Tell(Event{Text: "warning: " + verdict.List(files) + " is ignored; both graphs ship in the binary"})
	}
	return err
}
