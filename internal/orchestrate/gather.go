package orchestrate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/orchestrate/schedule"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// job is one loop's part in a pass. Only its lane writes to it, and its
// dependents read it after that has ended.
type job struct {
	id record.LoopID
	// asked is false for a loop that is only needed: it is restacked and gated, and no runner is paid for it.
	asked bool
	// task is the plan's task that the loop is, or was split from.
	task *record.PlanTask
	// needs are those that the plan or the brief names.
	needs []record.LoopID
	// stackedOn are the loops that a task was put on top of, since it did not fit beside them.
	stackedOn []record.LoopID
	// children take the place of a loop that was split.
	children []record.LoopID

	// view is nil until the loop has begun.
	view *load.View
	// absent says that there is no loop to look for at the start of the pass.
	absent bool
	// passed lets dependents start, and err says why the loop is not complete.
	passed bool
	err    error
	// blocker is the loop below that kept this one from starting.
	blocker record.LoopID
	// curable says that err may be gone in another pass, once the tasks that do not fit together are stacked.
	curable bool
	// rebuildable says that no person wrote any of the change. It is read only when loops do not fit together.
	rebuildable bool

	// lane numbers the worker that has the job, from 1.
	lane int
	// retryDelay is how long to wait before asking again for a lease that another clone holds.
	retryDelay time.Duration
}

func (j *job) landed() bool { return j.view != nil && j.view.Loop.Landed() }

func (j *job) canStart() bool { return j.blocker == "" && j.err == nil }

// isTask reports whether the plan writes the loop's brief.
func (j *job) isTask() bool { return j.task != nil && j.id == j.id.Item()+"/"+record.LoopID(j.task.ID) }

// gather reads the source's loops and all that they need, puts children in the
// place of a loop that was split, and orders them.
func (b *batch) gather(ctx context.Context) error {
	jobs, err := b.jobs(ctx, b)
	if err != nil {
		return err
	}
	b.byID = make(map[record.LoopID]*job, len(jobs))
	var pending []*job
	add := func(j *job) {
		// A loop that is asked for after all is read again, to pass that on to its children.
		if known := b.byID[j.id]; known == nil || j.asked && !known.asked {
			b.byID[j.id], pending = j, append(pending, j)
		}
	}
	for _, j := range jobs {
		add(j)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		j := pending[0]
		if err := b.read(ctx, j); err != nil {
			return err
		}
		for _, id := range j.children {
			add(&job{id: id, asked: j.asked, task: j.task})
		}
		for _, id := range slices.Concat(j.needs, j.stackedOn) {
			add(&job{id: id})
		}
	}
	var loops []schedule.Loop
	for _, j := range b.byID {
		// The graph refuses to need a loop that is not there.
		if j.children != nil || errors.Is(j.err, load.ErrNoLoop) && !j.asked {
			continue
		}
		l := schedule.Loop{ID: j.id, Needs: b.expandSplit(slices.Concat(j.needs, j.stackedOn))}
		if j.view != nil && j.view.Snapshot.Brief != nil && !j.landed() {
			l.Conflicts = b.expandSplit(j.view.Snapshot.Brief.ConflictsWith)
		}
		if j.task != nil {
			l.Wave, l.OnlyNeeds = j.task.Wave+1, j.task.DependsOn != nil
		}
		loops = append(loops, l)
	}
	if b.graph, err = schedule.New(loops); err != nil {
		return err
	}
	all := b.byID
	b.byID = make(map[record.LoopID]*job, len(loops))
	for _, l := range loops {
		b.byID[l.ID] = all[l.ID]
	}
	return nil
}

// expandSplit replaces each loop that was split by its children.
func (b *batch) expandSplit(ids []record.LoopID) []record.LoopID {
	var expanded []record.LoopID
	seen := map[record.LoopID]bool{}
	for ids = slices.Clone(ids); len(ids) > 0; ids = ids[1:] {
		id := ids[0]
		if seen[id] {
			continue
		}
		seen[id] = true
		if j := b.byID[id]; j != nil && j.children != nil {
			ids = append(ids, j.children...)
		} else {
			expanded = append(expanded, id)
		}
	}
	return expanded
}

// read loads a job's loop and records what it needs. What is wrong with one loop holds only that one.
func (b *batch) read(ctx context.Context, j *job) error {
	if j.view == nil && j.err == nil && !j.absent {
		j.err = b.load(ctx, b.project(), j)
	}
	if j.view == nil {
		return context.Cause(ctx)
	}
	if j.children = childrenOf(j.view); j.children == nil && !j.landed() && !j.isTask() {
		j.needs = slices.Concat(verdict.Prerequisites(j.view.Snapshot.Brief), j.view.Loop.Under)
	}
	if brief := j.view.Snapshot.Brief; brief != nil && j.isTask() && !j.landed() {
		j.stackedOn = slices.Concat(brief.StacksOn, b.repairs.of[j.id].on)
	}
	return nil
}

func childrenOf(v *load.View) []record.LoopID {
	if lineage := v.Snapshot.Bundle.Lineage; lineage != nil && len(lineage.Children) > 0 &&
		v.State() == record.Discontinued {
		return lineage.Children
	}
	return nil
}

// load finds a job's loop and sets its view, which stays nil for a task that has not begun.
func (b *batch) load(ctx context.Context, p *load.Project, j *job) error {
	l, err := find(ctx, p, j)
	if l == nil {
		j.view = nil
		return err
	}
	v, err := l.Load(ctx)
	if err == nil {
		j.view = v
	}
	return err
}

// find returns a job's loop, or nil for a task that has not begun.
func find(ctx context.Context, p *load.Project, j *job) (*load.Loop, error) {
	name := j.id.Branch()
	if j.view != nil {
		name = j.view.Loop.Branch.Name
	}
	landed, err := p.Has(p.Base.Tip.Tree, j.id)
	if err != nil {
		return nil, err
	}
	// A task is only ever on its own branch, which saves a search of all the others.
	if landed || j.view == nil && !j.isTask() || j.landed() {
		l, err := p.Find(ctx, j.id)
		if errors.Is(err, load.ErrNoLoop) {
			err = fault.Usagef("%w; begin it with %s start %s", err, p.Program, j.id.Short())
		}
		return l, err
	}
	branch, err := p.Repo.FindBranch(name, gitstate.Heads, gitstate.Origin)
	if errors.Is(err, gitstate.ErrNotFound) && j.isTask() {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	l, err := p.LoopOn(ctx, branch, p.Base)
	if err != nil {
		return nil, err
	}
	if l.ID != j.id {
		return nil, fault.Heldf(
			"the branch %s does not add %s to %s: it is another's, or its merge was reverted; rename it",
			name, j.id.Short(), p.Base.Name)
	}
	return l, nil
}
