package publish

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// advance takes the steps that call no runner, and refuses a loop that is not past its gates.
func (p *publisher) advance(ctx context.Context, gates gating.Options) error {
	p.advanced = true
	if err := next.Advance(ctx, p.txn, next.Options{NoRunners: true, Gates: gates}); err != nil {
		return err
	}
	v := p.txn.View
	if v.Loop.Subject == verdict.WorkItem {
		return refuseItem(v)
	}
	// A brief that needs no change has no gates to pass.
	pastGates := v.Passed(verdict.NodeSelfReview) || v.Node() == verdict.NodeApproval
	switch {
	case verdict.Rehearsed(v.Snapshot.Bundle):
		return fault.Heldf("not published: a stub did some of this work; run the loop without --rehearse")
	case v.Status() == verdict.Failed:
		return fmt.Errorf("not published: %s", v.Reason())
	case v.Status() == verdict.Held || !pastGates:
		return fault.Heldf("not published: %s", v.Reason())
	}
	return nil
}

// refuseItem refuses to push a branch that could not be merged as a work item's documents.
func refuseItem(v *load.View) error {
	if l := v.Loop; l.Visit != nil || l.Branch.Name == l.Target.Name {
		return fault.Heldf(
			"not published: a work item's pull request comes from a branch that holds only its documents and records",
		)
	}
	merge := verdict.Merge(v.Snapshot, verdict.Branch{OwnItem: true})
	if merge.Status() != verdict.Pass && merge.Status() != verdict.Waiting {
		return fault.Heldf("not published: %s", merge.Reason())
	}
	return nil
}

// onlyTextIsRed reports whether all that holds the loop is what a deferred gate
// said of an earlier text, which no commit mends.
func onlyTextIsRed(v *load.View) bool {
	if v.Status() != verdict.Held {
		return false
	}
	s, found := v.Snapshot, false
	for _, row := range verdict.Waivable(s) {
		if slices.ContainsFunc(s.Gates, func(g verdict.Gate) bool { return g.ID == row.ID && g.AtPublish }) {
			found = true
		} else if row.Result != record.Blocked {
			return false
		}
	}
	return found
}

// runDeferredGates really runs the gates that may wait for the pull request's text.
func (p *publisher) runDeferredGates(ctx context.Context, text forge.NewPull) error {
	s := p.txn.View.Snapshot
	var ids []record.GateID
	for _, g := range s.Gates {
		if g.AtPublish {
			ids = append(ids, g.ID)
		}
	}
	if len(ids) == 0 || len(s.Change) == 0 {
		return nil
	}
	opts := gating.Options{Publishing: true, Env: load.PullEnv(text.Title, text.Body)}
	if err := gating.RunAndRecord(ctx, p.txn, ids, opts); err != nil {
		return err
	}
	if err := p.advance(ctx, opts); err != nil {
		return err
	}
	// Otherwise publishing again would be a retry that lets a failure through.
	var flaky []record.Finding
	for _, id := range ids {
		if row := p.txn.View.Snapshot.Bundle.Gates.Row(id); row != nil {
			flaky = append(flaky, verdict.FlakyFindings(*row)...)
		}
	}
	for _, f := range p.txn.View.Open() {
		if slices.ContainsFunc(flaky, func(other record.Finding) bool { return other.ID == f.ID }) {
			return fault.Heldf("not published: %s; a person can let it through with %s",
				f.Text, s.Command("clear "+string(f.ID)+" --reason WHY"))
		}
	}
	return nil
}
