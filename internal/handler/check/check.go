// Package check gives the merge verdict, for one branch or for all. It moves no ref and changes no file.
package check

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Options say how much a check takes on trust.
type Options struct {
	// Offline does not ask the forge, so only signed decisions count.
	Offline bool
	// Rerun runs every gate afresh, on the merge with the target, as CI does.
	Rerun bool
	// Recompute gives no credit for a force.
	Recompute bool
}

// finish turns a loop's view into the one that a check answers with.
type finish func(*load.View, context.Context) (*load.View, error)

// One returns the loop with the verdict on merging its branch.
func One(ctx context.Context, l *load.Loop, opts Options) (*load.View, error) {
	return check(ctx, l, opts, (*load.View).ForMerge)
}

// All checks every open loop and work item, and the current branch if none of
// them answers for its commits. unchecked has an error for each that has no view.
func All(ctx context.Context, p *load.Project, opts Options) (views []*load.View, unchecked []error, err error) {
	branches, unchecked, err := branchesToCheck(ctx, p)
	if err != nil {
		return nil, nil, err
	}
	items, err := p.Items(ctx)
	if err != nil {
		return nil, nil, err
	}
	checkEach := func(loops []*load.Loop, workers int, as finish) {
		checked, errs := load.Each(
			loops,
			workers,
			func(l *load.Loop) (*load.View, error) { return check(ctx, l, opts, as) },
		)
		for i, err := range errs {
			if err != nil {
				unchecked = append(unchecked, err)
			} else {
				views = append(views, checked[i])
			}
		}
	}
	// Asking about a branch can fetch, so those take turns, as do runs of gates.
	checkEach(branches, 1, (*load.View).ForMerge)
	if opts.Rerun {
		checkEach(items, 1, (*load.View).ForListing)
	} else {
		checkEach(items, load.Workers(), (*load.View).ForListing)
	}
	return views, unchecked, nil
}

func branchesToCheck(ctx context.Context, p *load.Project) (loops []*load.Loop, unreadable []error, err error) {
	err = p.EachOpen(ctx, func(_ load.OpenBranch, v *load.View, err error) {
		if err != nil {
			unreadable = append(unreadable, err)
		} else if v.State() != record.Discontinued && v.State() != record.Resolved {
			loops = append(loops, v.Loop)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	here, err := p.Current(ctx)
	if err != nil {
		unreadable = append(unreadable, err)
	} else if len(here.Commits) > 0 && (here.Subject == verdict.NoLoop || here.Landed()) {
		loops = append(loops, here)
	}
	return loops, unreadable, nil
}

func check(ctx context.Context, l *load.Loop, opts Options, as finish) (v *load.View, err error) {
	if !opts.Offline {
		if l, err = hosted.Ask(ctx, l); err != nil {
			return nil, err
		}
	}
	if v, err = l.Load(ctx); err != nil {
		return nil, err
	}
	if opts.Rerun && hasGatesToRun(l) {
		t := drive.Detach(v)
		if err := rerun(ctx, t, nil); err != nil {
			return nil, err
		}
		v = t.View
	}
	if v, err = as(v, ctx); err != nil {
		return nil, err
	}
	if opts.Recompute {
		v.Recompute()
	}
	if err := v.WeighTarget(ctx, noteOnMove(v)); err != nil {
		return nil, err
	}
	return v, nil
}

// noteOnMove says what a check knows of the merge with a target that has moved.
func noteOnMove(v *load.View) string {
	if len(v.Ran) > 0 {
		return "the gates ran on the merge of the two"
	}
	return "to run the gates on the merge of the two: " + v.Snapshot.Command("check --rerun")
}

func hasGatesToRun(l *load.Loop) bool { return l.Subject != verdict.NoLoop && !l.Landed() }

// WithRows is a check that takes the gates' rows from a run elsewhere. Without
// them, the rows on the branch are only its author's word, and the loop stands as if it had none.
func WithRows(ctx context.Context, l *load.Loop, rows gating.RowSource) (*load.View, error) {
	v, err := l.Load(ctx)
	if err != nil {
		return nil, err
	}
	if !hasGatesToRun(l) {
		return v.ForMerge(ctx)
	}
	t := drive.Detach(v)
	err = rerun(ctx, t, rows)
	if errors.Is(err, gating.ErrNoRows) {
		err = t.Record(ctx, "drop the gates", record.Files{record.FileGates: nil})
	}
	if err != nil {
		return nil, err
	}
	if v, err = t.View.ForMerge(ctx); err != nil {
		return nil, err
	}
	if err := v.WeighTarget(ctx, ""); err != nil {
		return nil, err
	}
	return v, nil
}

// rerun replaces every gate's row by a fresh one, from rows if that is set.
func rerun(ctx context.Context, t *drive.Txn, rows gating.RowSource) error {
	bookkeeping := next.Steps(next.Options{NoRunners: true, NoGates: true})
	// Archiving comes first, or it would take the new rows with it.
	if err := t.TakeSteps(ctx, bookkeeping); err != nil {
		return err
	}
	v := t.View
	built := v.Graph().Before(verdict.NodeImplementation, v.Node()) && len(v.Snapshot.Change) > 0
	if !built || v.State() == record.Discontinued {
		return nil
	}
	opts := gating.Options{NoCache: true, FromNothing: true, Publishing: true, Env: v.PullEnv(), Rows: rows}
	if rows == nil {
		// With a conflict there is no merge, so the head is judged, and the verdict holds the loop.
		merged, _, err := v.Loop.Merged(ctx)
		if err != nil {
			return err
		}
		opts.Merged = merged
	}
	if err := gating.RunAndRecord(ctx, t, v.Snapshot.GateIDs(), opts); err != nil {
		return err
	}
	return t.TakeSteps(ctx, bookkeeping)
}
