package decide

import (
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// signoff drafts a sign-off. One is drafted even if someone else has decided alike.
func signoff(v *load.View, token record.Token, reason string) (*record.Decision, error) {
	s := v.Snapshot
	switch {
	case v.State() == record.Discontinued && token != record.TokenDiscontinue:
		return nil, fault.Heldf("%s was %s; begin a new loop", s.ID.Short(), v.Reason())
	case token == record.TokenAccept && !v.Acceptable() && !v.Done():
		return nil, fault.Heldf("not accepted: %s", v.Reason())
	case token.Iterates() && v.Node() == verdict.NodePlanning:
		return nil, fault.Heldf("there is nothing to send back: %s", v.Reason())
	}
	if v.Loop.Subject == verdict.WorkItem && token != record.TokenDiscontinue {
		return itemSignoff(v, token, reason)
	}
	d := verdict.Draft(record.KindSignoff, s)
	d.Token, d.Reason = token, reason
	return d, nil
}

// itemSignoff drafts a person's answer at a work item's node. A request for changes
// goes to the approval that is next, and iterate-plan to the first of all.
func itemSignoff(v *load.View, token record.Token, reason string) (*record.Decision, error) {
	s, g := v.Snapshot, v.Graph()
	node := v.Node()
	switch {
	case token == record.TokenAccept && node == g.Start:
		return Select(v, verdict.Selection{}, nil, reason)
	case token == record.TokenAccept && v.Done():
		node = verdict.NodeHumanApproval
	case token == record.TokenAccept:
	case node == g.Start:
		return nil, fault.Heldf("there is nothing to send back: %s", v.Reason())
	default:
		node = v.SendsBackTo(s, token)
	}
	d := verdict.Draft(record.KindApproval, s)
	d.Token, d.Reason, d.Nodes = token, reason, []record.NodeID{node}
	d.Binding, d.Files = verdict.Approves(s, node), verdict.Approved(s, node)
	return d, nil
}
