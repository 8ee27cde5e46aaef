package next

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// RunWithoutAgents is Run for someone who lacks the bound agents. It calls no runner, and the
// view's next step is one that they can take.
func RunWithoutAgents(ctx context.Context, l *load.Loop) (*load.View, error) {
	v, err := Run(ctx, l, Options{NoRunners: true, noRebuilds: true})
	if err == nil {
		v, err = v.AsMergeable(ctx)
	}
	if v != nil {
		v.Verdict = v.WithoutAgents(v.Snapshot)
	}
	return v, err
}

// steps are those that Advance takes from a view.
func (o Options) steps(v *load.View) drive.Steps {
	steps := Steps(o)
	// A person's rejection is archived all the same. It holds the loop at its first node.
	if o.noRebuilds && v.Loop.Subject != verdict.WorkItem {
		steps.Before = func(_ context.Context, t *drive.Txn) error {
			if t.View.Passed(verdict.NodePlanning) {
				delete(steps.Actions, verdict.Archive)
			}
			return nil
		}
	}
	return steps
}
