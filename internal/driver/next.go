package driver

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// RunOptions say how steps are taken. The zero value is what `next` does.
type RunOptions struct {
	// NoRunners stops before any step that calls a role's runner.
	NoRunners bool
	// NoGates stops before any step that runs the change's code.
	NoGates bool
	// NoCache runs a gate even if it has passed on this content before.
	NoCache bool
	// Publishing makes gates that would defer themselves really run, with Env.
	Publishing bool
	Env        []string
	// Output gets each finished gate's whole output.
	Output io.Writer
	// Rows, if set, supplies the rows of gates that ran elsewhere, and none runs here.
	Rows RowSource

	// shared is environment for every gate.
	shared []string
}

// Next takes every step that needs nobody, and returns where the loop stops.
// Each step is done when its commit exists, so a rerun repeats none.
func (l *Loop) Next(ctx context.Context, opts RunOptions) (v *View, err error) {
	if l.Landed {
		return l.afterLanding(ctx)
	}
	err = l.Drive(ctx, func() error {
		if v, err = l.Load(ctx); err != nil {
			return err
		}
		taken, err := l.TakeInBrief(ctx, v)
		if err == nil && l.IsItem() {
			v, err = l.nextItem(ctx, taken, opts)
			return err
		}
		if err == nil {
			taken, err = taken.askTracker(ctx)
		}
		if err != nil {
			return err
		}
		if taken, err = l.liftHalt(ctx, taken, opts); err != nil {
			return err
		}
		if v, err = l.run(ctx, taken, opts); err != nil {
			return err
		}
		return l.assign(v)
	})
	return v, err
}

// run is the driver loop. With an error it returns the last view that it had.
func (l *Loop) run(ctx context.Context, v *View, opts RunOptions) (_ *View, err error) {
	l.running = true
	defer func() { l.running, err = false, errors.Join(err, l.save(ctx, "record the step")) }()
	var gated record.Digest
	for {
		if err := l.probeTools(ctx, v, opts); err != nil || !opts.allows(v.Step.Action) {
			return v, err
		}
		if v.Step.Action == verdict.RunGates {
			if v.Status == verdict.Failed && gated == v.Snapshot.Tree {
				break // A gate that has just given no verdict is not asked again.
			}
			gated = v.Snapshot.Tree
		}
		after, err := l.apply(ctx, v, opts)
		if err != nil {
			if after == nil {
				after = v
			}
			return after, err
		}
		if after == v && v.Status != verdict.Failed {
			return v, fmt.Errorf("the step %s changed nothing: %s", v.Step.Action, v.Reason)
		}
		v = after
	}
	return v, nil
}

func (o RunOptions) allows(action verdict.Action) bool {
	switch action {
	case "":
		return false
	case verdict.RunGates:
		return !o.NoGates
	case verdict.Plan, verdict.Build, verdict.Review, verdict.Write, verdict.Size, verdict.ReviewPlan:
		return !o.NoRunners
	default:
		return true
	}
}

// apply takes one step. It returns v itself if it committed nothing, and may
// return a later view beside an error.
func (l *Loop) apply(ctx context.Context, v *View, opts RunOptions) (*View, error) {
	switch v.Step.Action {
	case verdict.RunGates:
		return l.runGates(ctx, v, v.Step.Gates, opts)
	case verdict.Plan:
		return l.draftBrief(ctx, v)
	case verdict.Build:
		return l.build(ctx, v)
	case verdict.Review:
		return l.review(ctx, v)
	case verdict.Write:
		return v.write(ctx)
	case verdict.RecordAttempt:
		return l.recordAttempt(ctx, v, record.Attempt{})
	case verdict.Size:
		return l.askSizer(ctx, v)
	case verdict.ReviewPlan:
		return l.reviewPlan(ctx, v)
	case verdict.Summarize:
		return l.summarize(ctx, v)
	case verdict.Archive:
		return l.archive(ctx, v)
	default:
		return v, fmt.Errorf("no step does %q", v.Step.Action)
	}
}
