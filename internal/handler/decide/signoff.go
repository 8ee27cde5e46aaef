package decide

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// noteUncommitted names the edits that the person has before their eyes, and has not accepted.
func noteUncommitted(ctx context.Context, v *load.View) error {
	l := v.Loop
	if !l.CheckedOut() {
		return nil
	}
	files, err := l.Repo.ChangedSince(ctx, l.Branch.Tip.ID)
	if len(files) > 0 {
		v.Notes = append(v.Notes, "your uncommitted edits are not part of what was accepted: "+phrase.List(files))
	}
	return err
}

// Signoff drafts a sign-off. It returns nil if that decision already stands.
func Signoff(v *load.View, token record.Token, reason string) (*record.Decision, error) {
	s := v.Snapshot
	if token != record.TokenAccept && strings.TrimSpace(reason) == "" {
		return nil, fault.Usagef("--%s needs --reason, which tells the next person why", token)
	}
	switch {
	case token == record.TokenDiscontinue && v.State() == record.Discontinued, token == record.TokenAccept && v.Done(),
		token == record.TokenIterateDo && v.State() == record.IterateDo && verdict.Rejected(s), token == record.TokenIteratePlan && v.State() == record.IteratePlan:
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
	if d.Token, d.Reason = token, reason; token == record.TokenAccept {
		d.Files = s.Change
	}
	return d, nil
}

// Clear drafts the clearance of findings and the waiver of gates, each named
// by its id. It returns nil if all of them are settled already.
func Clear(v *load.View, names []string, reason string) (*record.Decision, error) {
	if strings.TrimSpace(reason) == "" {
		return nil, fault.Usagef("clearing needs --reason, which goes on the record")
	}
	d := verdict.Draft(record.KindClearance, v.Snapshot)
	d.Reason = reason
	var known []string
	for _, f := range v.Findings() {
		if known = append(known, string(f.ID)); f.Blocks() && slices.Contains(names, string(f.ID)) {
			d.Clears = append(d.Clears, f.ID)
		}
	}
	for _, row := range verdict.Waivable(v.Snapshot) {
		if known = append(known, string(row.ID)); slices.Contains(names, string(row.ID)) {
			d.Waives = append(d.Waives, row.ID)
		}
	}
	for _, waiver := range verdict.Summary(v.Snapshot).Waivers {
		known = append(known, string(waiver.Gate))
	}
	var errs []error
	for _, name := range names {
		if !slices.Contains(known, name) {
			errs = append(errs, fmt.Errorf("%q is neither a finding nor a red gate of this content%s", name, suggest.Hint(name, known)))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, fault.Usagef("%w", err)
	}
	if len(d.Clears)+len(d.Waives) == 0 {
		return nil, nil
	}
	return d, nil
}

// ClearAll drafts the clearance of every open finding. It waives no gate.
func ClearAll(v *load.View, reason string) *record.Decision {
	d := verdict.Draft(record.KindClearance, v.Snapshot)
	for _, f := range v.Open() {
		d.Clears = append(d.Clears, f.ID)
	}
	if d.Reason = reason; len(d.Clears) == 0 {
		return nil
	}
	return d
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
	d.Token, d.Reason, d.Nodes, d.Binding, d.Files = token, reason, []record.NodeID{node}, verdict.Approves(s, node), verdict.Approved(s, node)
	return d, nil
}
