package gating

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Revalidate runs today's gates, and the brief's Acceptance command, on the tip
// of a landed loop's target. It records nothing.
func Revalidate(ctx context.Context, l *load.Loop) (*load.View, []output.Comparison, error) {
	if !l.Landed() {
		return nil, nil, fault.Heldf("%s has not landed; judge an open loop with %s",
			l.ID.Short(), l.Command("gates"))
	}
	then, err := l.Load(ctx)
	if err != nil {
		return nil, nil, err
	}
	today := l.Project.Handle(verdict.OpenLoop, l.ID, l.Target, l.Target, l.Target.Tip)
	today.Detached = true
	s := &verdict.Snapshot{Brief: then.Snapshot.Brief, Bundle: &record.Bundle{}}
	if err := today.ReadGates(s); err != nil {
		return nil, nil, err
	}
	if err := asLanded(ctx, today, s, then.Snapshot.Change); err != nil {
		return nil, nil, err
	}
	if then.Ran, err = onHead(ctx, today, s, s.GateIDs(), Options{NoCache: true, FromNothing: true}); err != nil {
		return nil, nil, err
	}
	recorded := then.Snapshot.Bundle.Gates
	compared := make([]output.Comparison, len(then.Ran))
	for i, row := range then.Ran {
		compared[i] = output.Comparison{
			Gate: output.Gate{
				ID:       row.ID,
				Result:   row.Result,
				Evidence: row.Evidence,
				Gating:   row.Gating,
				Tail:     row.Tail,
			},
			Regression: verdict.Regressed(row.GateResult, recorded),
		}
		if old := recorded.Row(row.ID); old != nil {
			compared[i].Recorded = old.Result
		}
	}
	return then, compared, nil
}

// asLanded gives the gates the base that the loop landed on, and its files as they are today:
//
//	base---landed---x---tip   the target
//
// landed is the commit that brought the loop's graph-state.json, so l.MergeBase becomes its first parent. s.Change
// becomes the files that the loop changed, each with the content that it has at tip.
func asLanded(ctx context.Context, l *load.Loop, s *verdict.Snapshot, change record.Change) error {
	commits, err := l.Repo.Touching(ctx, l.Target.Tip.ID, l.Dir()+"/"+record.FileGraphState)
	if err != nil {
		return err
	}
	if len(commits) == 0 {
		l.MergeBase = l.Target.Tip
		return nil
	}
	if l.MergeBase, err = l.Repo.Commit(commits[0]); err != nil {
		return err
	}
	if parents := l.MergeBase.Parents; len(parents) > 0 {
		if l.MergeBase, err = l.Repo.Commit(parents[0]); err != nil {
			return err
		}
	}
	for _, f := range change {
		now, err := l.Repo.Lookup(l.Target.Tip.Tree, f.Path)
		if err != nil {
			return err
		}
		if !now.IsTree() {
			f.NewMode, f.New = now.Mode, now.ID
			s.Change = append(s.Change, f)
		}
	}
	return nil
}
