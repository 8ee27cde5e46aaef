package orchestrate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Flow drives the named loops, or all open ones, in the order that their briefs give.
func Flow(ctx context.Context, p *load.Project, names []string, opts Options) (_ *Result, err error) {
	src, err := flowOf(names)
	if err != nil {
		return nil, err
	}
	if opts, err = opts.withOrigin(ctx, p); err != nil {
		return nil, err
	}
	if len(names) > 0 {
		p = p.OnTargetOf(ctx, loopTyped(names[0]))
	}
	p = p.Fork() // A run has one base, so no brief may choose another.
	if opts.Fetch {
		var everything []string
		if opts.Share {
			everything = []string{""}
		}
		if p, err = refresh(ctx, p, true, everything...); err != nil {
			return nil, err
		}
	}
	if p.Rehearsing() {
		if err := createRehearsalLoops(ctx, p, names); err != nil {
			return nil, err
		}
	}
	return run(ctx, p, src, opts)
}

// loopTyped returns the PR loop that a name means, once flowOf has accepted the name.
func loopTyped(name string) record.LoopID {
	id, _ := record.ParseTypedID(name) // flowOf has reported a bad name.
	return id.PRLoop()
}

func flowOf(names []string) (source, error) {
	if len(names) == 0 {
		return source{name: "flow-all", jobs: openLoops}, nil
	}
	ids := make([]record.LoopID, len(names))
	for i, name := range names {
		id, err := record.ParseTypedID(name)
		if err != nil {
			return source{}, fault.Usagef("%w", err)
		}
		ids[i] = id.PRLoop()
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	return source{
		name: "flow-" + record.AddList(record.NewFields("flow"), ids).Digest().Short(),
		jobs: func(context.Context, *batch) ([]*job, error) {
			jobs := make([]*job, len(ids))
			for i, id := range ids {
				jobs[i] = &job{id: id, asked: true}
			}
			return jobs, nil
		},
	}, nil
}

// openLoops reads every open loop at once. One that has ended is there only if another needs it.
func openLoops(ctx context.Context, b *batch) (jobs []*job, err error) {
	err = b.project().EachOpen(ctx, func(branch load.OpenBranch, v *load.View, err error) {
		switch {
		case err != nil:
			namesBranch := func(id record.LoopID) bool { return id.Branch() == branch.Name }
			own := max(slices.IndexFunc(branch.Loops, namesBranch), 0)
			jobs = append(jobs, &job{id: branch.Loops[own], asked: true, err: err})
		case v.State() != record.Discontinued && v.State() != record.Resolved && !v.Loop.ID.IsItem():
			jobs = append(jobs, &job{id: v.Loop.ID, asked: true, view: v})
		}
	})
	return jobs, err
}

// createRehearsalLoops lets a rehearsal be a newcomer's first command: a name that has no loop gets a made-up one.
func createRehearsalLoops(ctx context.Context, p *load.Project, names []string) error {
	for _, name := range names {
		id := loopTyped(name)
		if _, err := p.Find(ctx, id); !errors.Is(err, load.ErrNoLoop) {
			continue // The run says what is wrong with it.
		}
		p.Tell(load.Event{Text: fmt.Sprintf("there is no loop %s, so the rehearsal makes one up", name)})
		files, _, err := newloop.Request{ID: id, Brief: []byte("# " + name + "\n"), Values: []intake.Value{
			{Field: record.FieldDefect, Text: "Nobody has seen a loop run here."},
			{Field: record.FieldSuccess, Text: "The loop reaches sign-off."},
			{Field: record.FieldScope, Text: "A rehearsal."},
		}}.Bundle(p.Base.Name)
		if err != nil {
			return err
		}
		if _, err := drive.CreateBranch(ctx, p, id, p.Base.Tip, files); err != nil {
			return err
		}
	}
	return nil
}

// Waves returns the schedule of the named loops, or of all open ones. It changes nothing.
func Waves(ctx context.Context, p *load.Project, names []string) (*Result, error) {
	src, err := flowOf(names)
	if err != nil {
		return nil, err
	}
	return preview(ctx, p, src)
}

// preview says where each loop stands, and which a run could take a step with now.
func preview(ctx context.Context, p *load.Project, src source) (*Result, error) {
	b := &batch{source: src, current: p}
	if err := b.gather(ctx); err != nil {
		return nil, err
	}
	var unknown []error
	for queue := b.graph.Queue(); ; {
		id, blocker, ok := queue.Next()
		if !ok {
			return b.result(), errors.Join(unknown...)
		}
		j := b.byID[id]
		if errors.Is(j.err, load.ErrNoLoop) {
			unknown = append(unknown, j.err)
		}
		j.blocker = blocker
		if j.canStart() {
			j.passed, j.err = b.predict(ctx, j)
		} else if blocker != "" && b.byID[blocker].err != nil {
			b.block(j)
		}
		queue.Finish(id, j.passed)
	}
}

// predict says where a run would leave a loop without working on it. For one that a run would work on,
// it returns false and no error.
func (b *batch) predict(ctx context.Context, j *job) (passed bool, err error) {
	if j.landed() {
		return b.finish(ctx, j)
	}
	v := j.view
	if j.isTask() && (v == nil || v.State() != record.Discontinued) {
		stale, err := b.plan.stale(j)
		if err != nil {
			return false, err
		}
		if stale {
			return false, nil
		}
	}
	if v.State() == record.Discontinued {
		return false, whyIncomplete(j)
	}
	// A task's view was loaded without its preset, and so without its builder.
	unbuilt := v.State() == record.Planned &&
		(j.task != nil || len(v.Snapshot.InBase) < len(verdict.Prerequisites(v.Snapshot.Brief)))
	if unbuilt || v.Step().Action != "" || v.Loop.NeedsRestack() {
		return false, nil
	}
	for _, need := range b.passedUnlanded(b.graph.Needs(j.id)) {
		builtOn, err := v.Loop.Repo.Lookup(v.Loop.MergeBase.Tree, need.view.Loop.Dir()+"/"+record.FileAttempt)
		if err != nil {
			return false, err
		}
		if builtOn.ID != need.view.Records[record.FileAttempt] {
			return false, nil
		}
	}
	if b.project().Config.Driver.WaveMode == config.Merge {
		return false, whyIncomplete(j)
	}
	return needsOnlySignoff(v), whyIncomplete(j)
}
