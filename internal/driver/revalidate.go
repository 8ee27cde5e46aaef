package driver

import (
	"context"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Comparison is a gate's result today, beside the one that a landed loop recorded.
type Comparison struct {
	GateResult
	// Recorded is empty for a gate that the loop never ran.
	Recorded record.Result `json:"recorded"`
	// Regression marks a failure that the loop did not land with.
	Regression bool `json:"regression"`
}

// Revalidate runs today's gates, and the brief's Acceptance command, on the tip
// of a landed loop's target. It records nothing.
func (l *Loop) Revalidate(ctx context.Context) (*View, []Comparison, error) {
	if !l.Landed {
		return nil, nil, fault.Heldf("%s has not landed; judge an open loop with %s", l.ID, l.program+" gates"+l.flags())
	}
	then, err := l.Load(ctx)
	if err != nil {
		return nil, nil, err
	}
	today := &Loop{Project: l.Project, ID: l.ID, Branch: l.Target, Onto: l.Target, Target: l.Target, detached: true}
	v := today.newView()
	v.Snapshot.Brief = then.Snapshot.Brief
	if err := today.loadGates(ctx, v); err != nil {
		return nil, nil, err
	}
	if err := today.asLanded(ctx, v, then.Snapshot.Change); err != nil {
		return nil, nil, err
	}
	var ids []record.GateID
	for _, g := range v.Snapshot.Gates {
		ids = append(ids, g.ID)
	}
	if then.Ran, err = today.RunGates(ctx, v, ids, RunOptions{NoCache: true}); err != nil {
		return nil, nil, err
	}
	compared := make([]Comparison, len(then.Ran))
	for i, row := range then.Ran {
		c := Comparison{GateResult: GateResult{ID: row.ID, Result: row.Result, Evidence: row.Evidence, Gating: row.Gating, Tail: row.Tail}}
		if old := then.Snapshot.Bundle.Gates.Row(row.ID); old != nil {
			c.Recorded = old.Result
		}
		c.Regression = row.Result == record.Fail && !c.Recorded.Red()
		compared[i] = c
	}
	return then, compared, nil
}

// asLanded gives the gates the base that the loop landed on, and its files as they are today.
func (l *Loop) asLanded(ctx context.Context, v *View, change record.Change) error {
	commits, err := l.Repo.Touching(ctx, l.Target.Tip.ID, l.Dir()+"/"+record.FileGraphState)
	if l.MergeBase = l.Target.Tip; err != nil || len(commits) == 0 {
		return err
	}
	if l.MergeBase, err = l.Repo.Commit(commits[0]); err == nil && len(l.MergeBase.Parents) > 0 {
		l.MergeBase, err = l.Repo.Commit(l.MergeBase.Parents[0])
	}
	if err != nil {
		return err
	}
	for _, f := range change {
		now, err := l.Repo.Lookup(l.Target.Tip.Tree, f.Path)
		if err != nil {
			return err
		}
		if !now.IsTree() {
			f.NewMode, f.New = now.Mode, now.ID
			v.Snapshot.Change = append(v.Snapshot.Change, f)
		}
	}
	return nil
}

// Regressions is the verdict of Revalidate.
func Regressions(compared []Comparison) verdict.Verdict {
	names := func(keep func(Comparison) bool) (ids []record.GateID) {
		for _, c := range compared {
			if keep(c) {
				ids = append(ids, c.ID)
			}
		}
		return ids
	}
	if ids := names(func(c Comparison) bool { return c.Result == record.NoVerdict }); len(ids) > 0 {
		return verdict.Verdict{Status: verdict.Failed, Reason: "no verdict from " + verdict.List(ids)}
	}
	if ids := names(func(c Comparison) bool { return c.Regression && c.Gating }); len(ids) > 0 {
		return verdict.Verdict{Status: verdict.Held, Reason: fmt.Sprintf("%s: %s", verdict.Count(len(ids), "regression"), verdict.List(ids))}
	}
	if len(compared) == 0 {
		return verdict.JudgeRows(nil)
	}
	return verdict.Verdict{Status: verdict.Pass, Reason: "no regression in a gating gate"}
}
