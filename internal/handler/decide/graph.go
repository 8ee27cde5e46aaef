package decide

import (
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Force drafts a force to a node. One to where the loop really stands undoes an earlier force.
func Force(v *load.View, to record.NodeID, reason string) (*record.Decision, error) {
	g := v.Graph()
	if !g.OnTheWay(to) {
		known := slices.DeleteFunc(g.NodeIDs(), func(id record.NodeID) bool { return !g.OnTheWay(id) })
		return nil, fault.Usagef("there is no node %q to force to%s", to, suggest.Hint(to, known))
	}
	d, err := draftWithReason(v, record.KindForce, reason)
	switch {
	case err != nil:
		return nil, err
	case v.Node() == to:
		return nil, nil
	case v.Snapshot.Brief == nil:
		return nil, fault.Heldf("there is nothing to force: %s", v.Reason())
	case !v.Forced() && (v.Status() == verdict.Pass || v.Passed(to)):
		return nil, fault.Heldf("%s has passed, and a force changes no verdict; send the work back with %s",
			to, v.Snapshot.Command("signoff --iterate-do --reason WHAT"))
	}
	d.Nodes = []record.NodeID{to}
	return d, nil
}

// Skip drafts the decision that declares nodes away. It returns nil if they all are.
func Skip(v *load.View, names []string, reason string) (*record.Decision, error) {
	ids, err := skippable(v, names)
	if err != nil {
		return nil, err
	}
	d, err := draftWithReason(v, record.KindSkip, reason)
	switch {
	case err != nil:
		return nil, err
	case v.Node() == v.Graph().Start:
		return nil, fault.Heldf("the phases are not chosen yet; run %s",
			v.Snapshot.Command("graph select --skip "+strings.Join(names, ",")+" --reason WHY"))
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
func Select(v *load.View, choice verdict.Selection, skips []string, reason string) (*record.Decision, error) {
	s := v.Snapshot
	if s.Item == nil {
		return nil, fault.Usagef("%s is a PR loop, and only a work item has phases to choose", s.ID.Short())
	}
	ids, err := skippable(v, skips)
	switch {
	case err != nil:
		return nil, err
	case len(ids) > 0 && strings.TrimSpace(reason) == "":
		return nil, fault.Usagef("--skip needs --reason, which goes on the record")
	case v.State() == record.Discontinued || v.Node() == v.Graph().Start && !v.Asks():
		return nil, fault.Heldf("not chosen: %s", v.Reason())
	}
	d := verdict.Draft(record.KindSelect, s)
	d.Binding, d.Nodes, d.Choice, d.Reason = verdict.Approves(s, v.Graph().Start), ids, choice.Choice(), reason
	return d, nil
}

// Release drafts the decision that ends the wait for an abandoned loop. It returns nil if one stands.
func Release(v *load.View, id record.LoopID, reason string) (*record.Decision, error) {
	if _, err := draftWithReason(v, record.KindRelease, reason); err != nil {
		return nil, err
	}
	var known []record.LoopID
	for _, inner := range verdict.InnerLoops(v.Snapshot) {
		known = append(known, inner.ID)
		switch {
		case inner.ID != id:
		case inner.Standing == record.LoopReleased:
			return nil, nil
		case inner.Standing != record.LoopAbandoned:
			return nil, fault.Heldf(
				"%s is %s, and only an abandoned loop can be released; close its pull request, or discontinue it",
				id.Short(), inner.Standing)
		default:
			d := verdict.Release(v.Snapshot, inner)
			d.Reason = reason
			return d, nil
		}
	}
	return nil, fault.Usagef("%s has no loop %s%s", v.Snapshot.ID.Short(), id.Short(), suggest.Hint(id, known))
}

// draftWithReason begins a decision that needs a reason, on a loop that can still take one.
func draftWithReason(v *load.View, kind record.DecisionKind, reason string) (*record.Decision, error) {
	if strings.TrimSpace(reason) == "" {
		return nil, fault.Usagef("this needs --reason, which goes on the record")
	}
	if v.State() == record.Discontinued {
		return nil, fault.Heldf("%s was %s", v.Snapshot.ID.Short(), v.Reason())
	}
	d := verdict.Draft(kind, v.Snapshot)
	d.Reason = reason
	return d, nil
}

// skippable turns the names of nodes and skip sets into nodes, and refuses any that is required.
func skippable(v *load.View, names []string) ([]record.NodeID, error) {
	g := v.Graph()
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
