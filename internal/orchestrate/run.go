package orchestrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// RunRequest asks for a plan to be run.
type RunRequest struct {
	Slug string
	// Preset replaces the plan's, and the journal's.
	Preset string
	// Resume takes the preset, and which tasks were finished, from the journal.
	Resume bool
	// Only limits the run to some tasks. Those that they need must be done.
	Only []string
	// Checkout is where the plan is read from, if the project is a rehearsal's copy.
	Checkout string
	Options
}

// planRun is a plan that is being run.
type planRun struct {
	*planFile
	resume    bool
	only      []string
	program   string
	journal   *journal
	documents record.Files
	// ignored lists those of the documents that git ignores.
	ignored []string
	// itemView is nil unless the plan is a work item's.
	itemView *load.View
	views    latestViews
	// before digests, for each wave, the ids of the wave before it.
	before map[int]record.Digest
}

// Run drives the tasks of a plan, wave by wave.
func Run(ctx context.Context, p *load.Project, req RunRequest) (result *Result, err error) {
	if req.Options, err = req.withOrigin(ctx, p); err != nil {
		return nil, err
	}
	unlock, err := p.Repo.Lock(record.LoopID("the plan " + req.Slug))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	r, p, err := openRun(ctx, p, req)
	if err != nil {
		return nil, err
	}
	if !p.Rehearsing() {
		if err := r.requireApproved(); err != nil {
			return nil, err
		}
	}
	r.faults = r.unbound(p)
	if err := r.requireNoFaults(); err != nil {
		return nil, err
	}
	for _, w := range r.warnings {
		p.Tell(load.Event{Text: fmt.Sprintf("%s:%d: %s", cmp.Or(w.File, r.name()), w.Line, w.Text)})
	}
	if err := r.gateBase(ctx, p); err != nil {
		return nil, err
	}
	if err := r.begin(ctx, p); err != nil {
		return nil, err
	}
	stop := r.journal.flushPeriodically(ctx)
	result, err = run(ctx, p, r.source(), req.Options)
	if failure := stop(); failure != nil {
		return result, failure
	}
	if ctx.Err() != nil {
		return result, err
	}
	r.tellOfContracts(p)
	if failure := r.reportLoops(ctx, p, req.Share); failure != nil {
		return result, failure
	}
	return result, err
}

// PlanWaves returns a plan's schedule. It changes nothing, and uses no network.
func PlanWaves(ctx context.Context, p *load.Project, slug string) (*Result, error) {
	r, p, err := openRun(ctx, p, RunRequest{Slug: slug, Resume: true})
	if err != nil {
		return nil, err
	}
	return preview(ctx, p, r.source())
}

// openRun reads a plan and its journal, and refuses one that has a fault.
func openRun(ctx context.Context, p *load.Project, req RunRequest) (_ *planRun, _ *load.Project, err error) {
	r := &planRun{resume: req.Resume, only: req.Only, program: p.Program}
	if r.journal, err = openJournal(ctx, p.Repo, req.Slug, req.Share); err != nil {
		return nil, nil, err
	}
	var last record.JournalLine
	if req.Resume {
		last = r.journal.last(record.JournalRun, "")
	}
	if err := r.open(ctx, p, req, last.Files); err != nil {
		return nil, nil, err
	}
	if req.Fetch {
		if p, err = refresh(ctx, p, true, cmp.Or(r.Base, p.Default.Name), req.Slug+"-"); err != nil {
			return nil, nil, err
		}
		// The fetch may have brought other documents, or another decision on them.
		if err := r.open(ctx, p, req, last.Files); err != nil {
			return nil, nil, err
		}
	}
	if err := r.loadItem(ctx, req.onGitHub); err != nil {
		return nil, nil, err
	}
	if p, r.documents, err = r.prepare(p, cmp.Or(req.Preset, last.Preset)); err != nil {
		return nil, nil, err
	}
	members := map[int][]string{}
	for _, t := range r.Tasks {
		members[t.Wave] = append(members[t.Wave], t.ID)
	}
	r.before = map[int]record.Digest{}
	waves := slices.Sorted(maps.Keys(members))
	for i := 1; i < len(waves); i++ {
		previous := slices.Sorted(slices.Values(members[waves[i-1]]))
		r.before[waves[i]] = record.AddList(record.NewFields("wave"), previous).Digest()
	}
	return r, p, r.requireNoFaults()
}

// open reads the plan. One that only the journal has is not passed over for the item's tasks.md.
func (r *planRun) open(ctx context.Context, p *load.Project, req RunRequest, files map[string]string) (err error) {
	r.planFile, err = openTasks(ctx, p, cmp.Or(req.Checkout, p.Repo.Top), req.Slug, files)
	hasNoFile := errors.Is(err, ErrNoPlan) || err == nil && r.document != ""
	_, journaled := r.journal.last(record.JournalRun, "").Files[record.PlanFile(req.Slug)]
	if journaled && hasNoFile {
		return fault.Usagef("this clone has %s only in the journal; pass --resume", record.PlanFile(req.Slug))
	}
	if err != nil {
		return err
	}
	return r.requireNative()
}

// gateBase runs the gates on the base, so that no task is blamed for what was already red.
func (r *planRun) gateBase(ctx context.Context, p *load.Project) error {
	if r.Gate0 == record.Gate0Off {
		return nil
	}
	labelled := p.WithEvents(func(e *load.Event) { e.Loop = record.LoopID(p.Base.Name) })
	// A branch with no name is gated in a pooled worktree, like the tasks.
	l, err := labelled.LoopOn(ctx, gitstate.Branch{Tip: p.Base.Tip}, p.Base)
	if err != nil {
		return err
	}
	v, err := gating.Run(ctx, l, nil, gating.Options{})
	if err != nil {
		return err
	}
	err = v.GatesVerdict().Err()
	if err == nil {
		return nil
	}
	if r.Gate0 == record.Gate0Warn {
		p.Tell(load.Event{Text: fmt.Sprintf("%s is red: %v", p.Base.Name, err)})
		return nil
	}
	why := fmt.Errorf("no task was started, because %s is red and gate0_mode is strict: %s", p.Base.Name, err.Error())
	return &fault.Error{Kind: fault.KindOf(err), Err: why}
}

// begin journals what another clone needs in order to resume: the preset, and the files that the base lacks
// and git does not ignore.
func (r *planRun) begin(ctx context.Context, p *load.Project) error {
	if err := r.findIgnored(ctx); err != nil {
		return err
	}
	line := record.JournalLine{Type: record.JournalRun, Preset: r.Preset}
	for _, file := range slices.Sorted(maps.Keys(r.documents)) {
		committed, err := p.Repo.ReadFile(p.Base.Tip.Tree, file, record.MaxPlanSize)
		if err != nil && !errors.Is(err, gitstate.ErrNotFound) {
			return err
		}
		if err == nil && sameWords(committed, r.documents[file]) {
			delete(r.documents, file)
			continue
		}
		if slices.Contains(r.ignored, file) {
			continue
		}
		if line.Files == nil {
			line.Files = map[string]string{}
		}
		line.Files[file] = string(r.documents[file])
	}
	delete(r.documents, r.path) // A builder has its brief instead.
	r.journal.add(line)
	return r.journal.flush(ctx)
}

func (r *planRun) source() source { return source{name: r.slug, plan: r, jobs: r.jobs} }

func (r *planRun) jobs(ctx context.Context, b *batch) ([]*job, error) {
	branches, err := r.repo.Branches(ctx)
	if err != nil {
		return nil, err
	}
	begun := make(map[string]bool, len(branches))
	for _, branch := range branches {
		begun[branch.Name] = true
	}
	ids := make([]string, len(r.Tasks))
	for i, t := range r.Tasks {
		ids[i] = t.ID
	}
	for _, id := range r.only {
		if !slices.Contains(ids, id) {
			return nil, fault.Usagef("%s has no task %q%s", r.path, id, suggest.Hint(id, ids))
		}
	}
	var jobs []*job
	needs := r.needs()
	for i := range r.Tasks {
		t := &r.Tasks[i]
		j := &job{id: r.Loop(t.ID), task: t, asked: len(r.only) == 0 || slices.Contains(r.only, t.ID)}
		landed, err := b.project().Has(b.project().Base.Tip.Tree, j.id)
		if err != nil {
			return nil, err
		}
		j.absent = !landed && !begun[j.id.Branch()]
		j.needs = needs[i]
		jobs = append(jobs, j)
	}
	jobs, err = r.withoutSettled(ctx, b, jobs)
	return askedAndNeeded(jobs), err
}

// askedAndNeeded keeps the tasks that were asked for, and all that they wait for.
func askedAndNeeded(jobs []*job) []*job {
	// In this order, a task comes after all that it needs.
	slices.SortStableFunc(jobs, func(a, b *job) int { return a.task.Wave - b.task.Wave })
	needed := map[record.LoopID]bool{}
	neededBelow := 0 // Every task of a lower wave is needed.
	for _, j := range slices.Backward(jobs) {
		if !j.asked && !needed[j.id] && j.task.Wave >= neededBelow {
			continue
		}
		needed[j.id] = true
		for _, id := range j.needs {
			needed[id] = true
		}
		if j.task.DependsOn == nil {
			neededBelow = max(neededBelow, j.task.Wave)
		}
	}
	return slices.DeleteFunc(jobs, func(j *job) bool { return !needed[j.id] })
}

// bind gives a fork of the project the plan's documents, and the task's seats for a brief that names none.
func (r *planRun) bind(p *load.Project, t *record.PlanTask) error {
	p.Config, p.Documents = p.Config.Assuming(r.seats(t)), r.documents
	return p.Config.CheckSeats(r.seats(t))
}

// journalTask journals where a task was left.
func (r *planRun) journalTask(j *job) {
	r.remember(j)
	if !j.isTask() || !j.asked {
		return
	}
	line := record.JournalLine{Type: record.JournalTask, ID: j.task.ID, Status: j.status()}
	// A failure's reason is a tool's own output, so it is kept out of the journal, which is pushed.
	if line.Status == record.TaskHeld || line.Status == record.TaskWaiting {
		line.Reason = j.err.Error()
	}
	if j.view == nil {
		if r.journal.last(record.JournalTask, j.task.ID).Type != "" {
			return // The task's branch is gone, so keep the line that says what became of it.
		}
	} else if attempt := j.view.Snapshot.Bundle.Attempt; attempt != nil {
		line.Runner, line.Model = attempt.Runner, attempt.Model
	}
	if j.view != nil && !j.landed() {
		line.Head = j.view.Loop.Branch.Tip.ID
	}
	r.journal.add(line)
}

// Decide answers one of a plan's questions, in its journal.
func Decide(ctx context.Context, p *load.Project, slug, id, option string, share bool) (*record.Question, error) {
	opts, err := Options{Fetch: share, Share: share}.withOrigin(ctx, p)
	if err != nil {
		return nil, err
	}
	journal, err := openJournal(ctx, p.Repo, slug, opts.Share)
	if err != nil {
		return nil, err
	}
	f, err := openTasks(ctx, p, p.Repo.Top, slug, journal.last(record.JournalRun, "").Files)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(f.requireNative(), f.requireNoFaults()); err != nil {
		return nil, err
	}
	q := f.Question(id)
	if q == nil {
		var ids []string
		for _, q := range f.Questions {
			ids = append(ids, q.ID)
		}
		return nil, fault.Usagef("%s has no gated record %q%s", f.path, id, suggest.Hint(id, ids))
	}
	option = strings.TrimSpace(option)
	unsaid := option == "" || len(q.Options) == 0 && record.IsPlaceholder(option)
	if unsaid || len(q.Options) > 0 && !slices.Contains(q.Options, option) {
		return nil, fault.Usagef("%q is not an answer to %q%s", option, q.Text, suggest.Hint(option, q.Options))
	}
	by, err := p.Repo.Identity(ctx)
	if err != nil {
		return nil, err
	}
	journal.add(record.JournalLine{Type: record.JournalDecision, ID: q.ID, Option: option, By: by})
	return q, journal.flush(ctx)
}
