// Package next moves a loop on: it takes every step that needs nobody, and takes in work that was done by hand.
package next

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/handler/delegate"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/handler/share"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Options say which steps are taken. The zero value is what `next` does.
type Options struct {
	// NoRunners stops before any step that calls a role's runner.
	NoRunners bool
	// NoGates stops before any step that runs the change's code.
	NoGates bool
	Gates   gating.Options
	// AroundRunners, if set, wraps each step that calls a role's runner.
	AroundRunners func(drive.Step) drive.Step

	// noRebuilds keeps a faulted attempt in place, where a person can mend it or waive the fault.
	noRebuilds bool
}

// Run takes every step that needs nobody, and returns where the loop stops.
// Each step is done when its commit exists, so a rerun repeats none.
func Run(ctx context.Context, l *load.Loop, opts Options) (*load.View, error) {
	if l.Landed() {
		return afterLanding(ctx, l)
	}
	return drive.Run(ctx, l, func(t *drive.Txn) error { return Advance(ctx, t, opts) })
}

// Advance is Run inside a transaction. It first takes in what has happened
// outside the records, and ends by preparing whatever is to be done by hand.
func Advance(ctx context.Context, t *drive.Txn, opts Options) error {
	takeIn := []drive.Step{takeInBrief, askTracker, opts.liftHalt}
	if t.Loop.Subject == verdict.WorkItem {
		takeIn = []drive.Step{drive.TakeInBrief, drive.TakeInDocuments, share.CatchUp}
	}
	for _, step := range takeIn {
		if err := step(ctx, t); err != nil {
			return err
		}
	}
	if err := t.TakeSteps(ctx, opts.steps(t.View)); err != nil {
		return err
	}
	return errors.Join(layOutTemplate(ctx, t.View), delegate.Assign(t.View))
}

// Steps lists how each action that the options allow is taken, on either graph.
func Steps(opts Options) drive.Steps {
	actions := map[verdict.Action]drive.Step{
		verdict.RecordAttempt: func(ctx context.Context, t *drive.Txn) error {
			return recordAttempt(ctx, t, roles.Build{})
		},
		verdict.Summarize: summarize,
		verdict.Archive:   archive,
	}
	if !opts.NoGates {
		actions[verdict.RunGates] = func(ctx context.Context, t *drive.Txn) error {
			return gating.RunAndRecord(ctx, t, t.View.Step().Gates, opts.Gates)
		}
	}
	if !opts.NoRunners {
		paid := map[verdict.Action]drive.Step{
			verdict.Plan:       delegate.Plan,
			verdict.Size:       delegate.Size,
			verdict.ReviewPlan: delegate.ReviewPlan,
			verdict.Build:      delegate.Build,
			verdict.Review:     delegate.Review,
			verdict.Write:      delegate.Write,
		}
		for action, step := range paid {
			if opts.AroundRunners != nil {
				step = opts.AroundRunners(step)
			}
			actions[action] = step
		}
	}
	return drive.Steps{Actions: actions, Before: opts.probeTools}
}

// afterLanding loads a landed loop, and holds it if its branch has gone on since.
func afterLanding(ctx context.Context, l *load.Loop) (*load.View, error) {
	v, err := l.Load(ctx)
	if err != nil {
		return nil, err
	}
	if len(l.Commits) == 0 {
		return v, nil
	}
	diff, err := l.Repo.Diff(l.MergeBase.Tree, l.Branch.Tip.Tree)
	if err != nil {
		return v, err
	}
	if diff.Without(l.Scope()).Digest() == v.Snapshot.Binding.Change {
		return v, nil
	}
	return v.ForMerge(ctx)
}

// askTracker asks the forge whether the ticket of a loop with no work was settled.
func askTracker(ctx context.Context, t *drive.Txn) error {
	if !t.View.AwaitsTicket() || t.Loop.Detached {
		return nil
	}
	ticket, err := hosted.Ticket(ctx, t.View)
	if ticket == nil {
		return err
	}
	t.View, err = share.NoteTicket(ctx, t.View, ticket)
	return err
}
