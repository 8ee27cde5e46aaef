package orchestrate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/restack"
	"github.com/git-pdca/gh-pdca/internal/handler/revert"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// work is one lane's turn at one loop.
func (b *batch) work(ctx context.Context, j *job) {
	p := b.project()
	var before record.ObjectID
	if j.view != nil {
		before = j.view.Loop.Branch.Tip.ID
	}
	if j.err = b.advance(ctx, j); j.err == nil {
		j.passed, j.err = b.finish(ctx, j)
	}
	switch {
	case ctx.Err() != nil, errors.Is(j.err, errAgain): // There is no outcome to tell yet.
	case errors.Is(j.err, ledger.ErrLeased):
		if j.retryDelay == 0 {
			p.Tell(load.Event{Loop: j.id, Text: fmt.Sprintf("%s: %v; waiting for it", j.id.Short(), j.err)})
		}
	default:
		if len(b.byID) > 1 && j.view != nil && j.view.Loop.Branch.Tip.ID != before {
			p.Tell(load.Event{Loop: j.id, Text: fmt.Sprintf("%s: %s", j.id.Short(), j.status())})
		}
		if b.plan != nil {
			b.plan.journalTask(j)
		}
	}
}

func (b *batch) finish(ctx context.Context, j *job) (bool, error) {
	if !j.landed() {
		return b.strategy.finish(ctx, j)
	}
	if j.view.Imported() && j.view.State() != record.Complete {
		return false, fault.Heldf("it was imported as %s, so there is no work of it to build on",
			j.view.State().Words())
	}
	reverted, err := revert.Lost(ctx, j.view)
	if reverted {
		err = fault.Heldf("it landed, and %s has since lost its change; restore that, or take it out of what needs it",
			j.view.Loop.Target.Name)
	}
	return err == nil, err
}

// advance takes a loop as far as it goes with nobody's help, under a lease if the run is shared.
func (b *batch) advance(ctx context.Context, j *job) error {
	p, err := b.projectFor(j)
	if err != nil {
		return err
	}
	t := &turn{batch: b, job: j, p: p}
	if err := t.reload(ctx); err != nil {
		return err
	}
	if j.landed() {
		return nil
	}
	if b.share == nil {
		return t.drive(ctx)
	}
	return b.share.drive(ctx, t)
}

// projectFor binds a task's preset. It does so from today's policy each time, and never from the journal.
func (b *batch) projectFor(j *job) (*load.Project, error) {
	p := b.project().WithEvents(func(e *load.Event) { e.Task = fmt.Sprintf("%s in lane %d", e.Task, j.lane) })
	if j.task == nil {
		return p, nil
	}
	return p, b.plan.bind(p, j.task)
}

// turn is a job in its lane.
type turn struct {
	*batch
	job *job
	p   *load.Project
	// startPoint is what the loop must be built on, and onStartPoint says that it is.
	startPoint   gitstate.Commit
	onStartPoint bool
	// files are the records that a task must be given first.
	files record.Files
}

// reload reads the loop afresh, and what must be done before it can be driven.
func (t *turn) reload(ctx context.Context) (err error) {
	j := t.job
	if err := t.load(ctx, t.p, j); err != nil {
		return err
	}
	if j.landed() {
		return nil
	}
	if j.view != nil {
		if childrenOf(j.view) != nil {
			return errAgain
		}
		if t.onGitHub {
			if j.view, err = hosted.WithDecisions(ctx, j.view); err != nil {
				return err
			}
		}
		if j.view.State() == record.Discontinued {
			return j.view.Err()
		}
	}
	if j.isTask() {
		if t.files, err = t.plan.records(t.batch, j); err != nil {
			return err
		}
	}
	if t.files, err = t.withStacking(t.files); err != nil {
		return err
	}
	t.startPoint, err = t.strategy.startPoint(ctx, t.p, j)
	if err != nil {
		return err
	}
	if j.view == nil {
		return nil
	}
	t.onStartPoint, err = restack.StandsOn(ctx, j.view.Loop, t.startPoint)
	return err
}

// idle reports whether driving the loop would change nothing.
func (t *turn) idle() bool {
	v := t.job.view
	return v != nil && t.onStartPoint && t.files == nil && v.Step().Action == ""
}

// drive puts the loop on its start point, and takes every step that needs nobody.
func (t *turn) drive(ctx context.Context) error {
	j := t.job
	l, err := t.placeBranch(ctx)
	if err != nil {
		return err
	}
	if err := t.next(ctx, l); err != nil {
		return err
	}
	// A planner, or an edit that was just taken in, may have named new prerequisites.
	unknown := func(id record.LoopID) bool { return !slices.Contains(j.needs, id) }
	if childrenOf(j.view) != nil ||
		!j.isTask() && slices.ContainsFunc(verdict.Prerequisites(j.view.Snapshot.Brief), unknown) {
		return errAgain
	}
	return nil
}

// placeBranch creates the loop's branch on its start point, or restacks it there, with the records that it is due.
func (t *turn) placeBranch(ctx context.Context) (*load.Loop, error) {
	j := t.job
	if j.view == nil {
		return drive.CreateBranch(ctx, t.p, j.id, t.startPoint, t.files)
	}
	l, err := ensureLocalBranch(ctx, j.view.Loop)
	if err != nil {
		return nil, err
	}
	if t.onStartPoint && t.files == nil {
		return l, nil
	}
	l, err = restack.Run(ctx, l, t.startPoint, t.files, j.asked)
	if err != nil {
		return nil, err
	}
	if j.view.Snapshot.Bundle.Publish != nil && t.Mode == config.Stack {
		text := fmt.Sprintf("%s was restacked; update its pull request with %s",
			j.id.Short(), j.view.Snapshot.Command("publish"))
		t.p.Tell(load.Event{Loop: j.id, Text: text})
	}
	return l, nil
}

// ensureLocalBranch gives a loop that is only on origin a branch of ours.
func ensureLocalBranch(ctx context.Context, l *load.Loop) (*load.Loop, error) {
	if l.Branch.IsLocal() || l.Branch.Name == "" {
		return l, nil
	}
	l.Branch.Ref = gitstate.Heads + l.Branch.Name
	return l, l.Repo.UpdateRef(ctx, l.Branch.Ref, "", l.Branch.Tip.ID, "take over from origin")
}
