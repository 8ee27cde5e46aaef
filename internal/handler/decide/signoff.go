package decide

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Signoff drafts a sign-off. It returns nil if that decision already stands.
func Signoff(v *load.View, token record.Token, reason string) (*record.Decision, error) {
	s := v.Snapshot
	if token != record.TokenAccept && strings.TrimSpace(reason) == "" {
		return nil, fault.Usagef("--%s needs --reason, which tells the next person why", token)
	}
	switch {
	case alreadyStands(v, token):
		return nil, nil
	case v.State() == record.Discontinued:
		return nil, fault.Heldf("%s was %s; begin a new loop", s.ID, v.Reason())
	case token == record.TokenAccept && !v.Acceptable():
		return nil, fault.Heldf("not accepted: %s", v.Reason())
	case token.Iterates() && v.Node() == verdict.NodePlanning:
		return nil, fault.Heldf("there is nothing to send back: %s", v.Reason())
	}
	if v.Loop.Subject == verdict.WorkItem && token != record.TokenDiscontinue {
		return itemSignoff(v, token, reason)
	}
	d := verdict.Draft(record.KindSignoff, s)
	d.Token, d.Reason = token, reason
	if token == record.TokenAccept {
		d.Files = s.Change
	}
	return d, nil
}

// alreadyStands reports whether the loop is where a sign-off with this token would put it.
func alreadyStands(v *load.View, token record.Token) bool {
	switch token {
	case record.TokenAccept:
		return v.Done()
	case record.TokenDiscontinue:
		return v.State() == record.Discontinued
	case record.TokenIterateDo:
		return v.State() == record.IterateDo && verdict.Rejected(v.Snapshot)
	case record.TokenIteratePlan:
		return v.State() == record.IteratePlan
	default:
		return false
	}
}

// itemSignoff drafts a person's answer at a work item's node. A request for changes
// goes to the approval that is next, and iterate-plan to the first of all.
func itemSignoff(v *load.View, token record.Token, reason string) (*record.Decision, error) {
	s, g := v.Snapshot, v.Graph()
	node := v.Node()
	switch {
	case token == record.TokenAccept && node == g.Start:
		return Select(v, verdict.Selection{}, nil, reason)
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
