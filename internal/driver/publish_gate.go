package driver

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// gate takes the steps that call no runner, and refuses a loop that is not past its gates.
func (p *publisher) gate(ctx context.Context, opts RunOptions) (err error) {
	opts.NoRunners = true
	if p.View, err = p.Next(ctx, opts); err != nil {
		return err
	}
	v := p.View
	pastGates := v.Passed(verdict.NodeSelfReview) || v.Node == verdict.NodeApproval // A brief that needs no change has none.
	if p.IsItem() {
		return v.itemPublishable()
	}
	stub := func(a record.Author) bool { return a.Runner == record.Stub }
	switch b := v.Snapshot.Bundle; {
	case b.Attempt != nil && stub(b.Attempt.Author) || slices.ContainsFunc(b.Reviews, func(r *record.Review) bool { return stub(r.Author) }):
		return fault.Heldf("not published: a stub did some of this work; run the loop without --rehearse")
	case v.Status == verdict.Failed:
		return fmt.Errorf("not published: %s", v.Reason)
	case v.Status == verdict.Held || !pastGates:
		return fault.Heldf("not published: %s", v.Reason)
	}
	return nil
}

// onlyTextIsRed reports whether all that holds the loop is what a deferred gate
// said of an earlier text, which no commit mends.
func (p *publisher) onlyTextIsRed() bool {
	if p.View == nil || p.View.Status != verdict.Held {
		return false
	}
	s, found := p.View.Snapshot, false
	for _, row := range verdict.Waivable(s) {
		if slices.ContainsFunc(s.Gates, func(g verdict.Gate) bool { return g.ID == row.ID && g.AtPublish }) {
			found = true
		} else if row.Result != record.Blocked {
			return false
		}
	}
	return found
}

// gateDeferred really runs the gates that may wait for the pull request's text.
func (p *publisher) gateDeferred(ctx context.Context, text forge.NewPull) error {
	var ids []record.GateID
	for _, g := range p.View.Snapshot.Gates {
		if g.AtPublish && len(p.View.Snapshot.Change) > 0 {
			ids = append(ids, g.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	opts := RunOptions{Publishing: true, Env: PullEnv(text.Title, text.Body)}
	if _, err := p.runGates(ctx, p.View, ids, opts); err != nil {
		return err
	}
	if err := p.gate(ctx, opts); err != nil {
		return err
	}
	// Otherwise publishing again would be a retry that lets a failure through.
	for _, f := range p.View.Open() {
		if slices.ContainsFunc(ids, func(id record.GateID) bool { return f.ID == verdict.FlakyID(id) }) {
			return fault.Heldf("not published: %s; a person can let it through with %s", f.Text, p.View.Snapshot.Command("clear "+string(f.ID)+" --reason WHY"))
		}
	}
	return nil
}
