// Package orchestrate drives many loops at once: the tasks of a plan, or loops
// that their briefs put in order. Each is driven by next.Run, on its own
// branch. Where a loop stands is always read from its commits, so a run can be
// killed at any moment and run again.
package orchestrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/orchestrate/schedule"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Options say how a run goes. The zero value leaves it to the config, and uses no remote.
type Options struct {
	Lanes int
	Mode  config.WaveMode
	// MaxUSD and MaxTime cap what the run's runners cost, and how long they go on.
	MaxUSD  float64
	MaxTime time.Duration
	// Fetch reads the target from origin first, and asks GitHub about published loops.
	Fetch bool
	// Share also holds a lease on origin for each loop while it is driven, and then pushes it.
	Share bool

	// onGitHub says that there is a GitHub to ask.
	onGitHub bool
}

// strategy says how a loop's work reaches the loops that need it.
type strategy interface {
	// startPoint returns the commit that a loop must be built on. All that it needs has passed.
	startPoint(ctx context.Context, p *load.Project, j *job) (gitstate.Commit, error)
	// finish takes a loop that has been driven as far as it goes, and reports whether its dependents may start.
	finish(ctx context.Context, j *job) (bool, error)
	// end closes a pass, and returns the branch that has all its work, if there is one.
	end(ctx context.Context) (string, error)
}

// source is what a run is of.
type source struct {
	// name tells the run from every other.
	name string
	// jobs lists the loops that are asked for, or that are tasks.
	jobs func(context.Context, *batch) ([]*job, error)
	// plan is nil for a flow.
	plan *planRun
}

// batch is one pass over the loops of a run.
type batch struct {
	source
	Options
	graph    *schedule.Graph
	byID     map[record.LoopID]*job
	strategy strategy
	share    *sharing
	// budget and repairs last for the whole run.
	budget  *budget
	repairs repairs

	// network makes fetches take turns, since they move the same refs.
	network sync.Mutex

	mu sync.Mutex
	// current is the project, which is reopened each time a loop lands.
	current *load.Project
	// again asks for another pass, because a loop was split, or its prerequisites or its target changed.
	again bool
	// repairing asks for one too. It needs no bound, since no repair is made twice.
	repairing bool
}

func (b *batch) project() *load.Project {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.current
}

// errAgain stops a loop until the next pass, which orders the loops afresh.
var errAgain = fault.Heldf("it kept changing during the run; run the command again")

// maxPasses bounds a run whose loops keep being split or given new prerequisites.
const maxPasses = 10

// run drives a source's loops as far as they go with nobody's help.
func run(ctx context.Context, p *load.Project, src source, opts Options) (result *Result, err error) {
	opts.Lanes, opts.Mode = cmp.Or(opts.Lanes, p.Config.Driver.Lanes), cmp.Or(opts.Mode, p.Config.Driver.WaveMode)
	var earlier map[record.LoopID]*job
	budget, repairs := newBudget(p.Config.Driver, opts), newRepairs()
	for pass := 1; ; {
		b := &batch{source: src, Options: opts, current: p, budget: budget, repairs: repairs}
		b.strategy = newStack(b)
		if opts.Mode == config.Merge && !p.Rehearsing() {
			b.strategy = &merge{batch: b}
		}
		if opts.Share {
			if b.share, err = newShare(b); err != nil {
				return result, err
			}
		}
		if err := b.gather(ctx); err != nil {
			return result, err
		}
		for id, j := range earlier {
			// A loop that failed in the last pass keeps its error, so that its runners are not paid again.
			retry := j.blocker != "" || j.curable || fault.KindOf(j.err) == fault.Waiting || errors.Is(j.err, errAgain)
			if now := b.byID[id]; now != nil && !retry {
				now.err = j.err
			}
		}
		b.dispatch(ctx)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		line, err := b.strategy.end(ctx)
		result, earlier = b.result(), b.byID
		result.Line = line
		if err != nil {
			return result, err
		}
		if b.again {
			pass++
		}
		if !b.again && !b.repairing || pass > maxPasses {
			return result, b.worstError()
		}
		if !p.Rehearsing() {
			if p, err = b.project().Reopen(); err != nil {
				return result, err
			}
		}
	}
}

// dispatch gives each loop a free lane as soon as all that it needs has passed.
func (b *batch) dispatch(ctx context.Context) {
	queue := b.graph.Queue()
	ended, retries := make(chan *job), make(chan *job, len(b.byID))
	free := make([]int, b.Lanes)
	for i := range free {
		free[i] = b.Lanes - i
	}
	for left := len(b.byID); left > 0; {
		if len(free) > 0 && ctx.Err() == nil {
			if id, blocker, ok := queue.Next(); ok {
				j := b.byID[id]
				j.blocker = blocker
				if !j.canStart() {
					b.block(j)
					queue.Finish(id, false)
					left--
					continue
				}
				j.lane, free = free[len(free)-1], free[:len(free)-1]
				go func() { b.work(ctx, j); ended <- j }()
				continue
			}
		}
		var interrupted <-chan struct{}
		if len(free) == b.Lanes {
			interrupted = ctx.Done()
		}
		select {
		case <-interrupted:
			return
		case j := <-retries:
			queue.Retry(j.id)
		case j := <-ended:
			free = append(free, j.lane)
			if errors.Is(j.err, ledger.ErrLeased) {
				j.err, j.retryDelay = nil, min(j.retryDelay*3/2+200*time.Millisecond, 15*time.Second)
				time.AfterFunc(j.retryDelay, func() { retries <- j })
				continue
			}
			b.again = b.again || errors.Is(j.err, errAgain)
			queue.Finish(j.id, j.passed)
			left--
		}
	}
}

// block sets the error of a loop that its blocker keeps from starting. The loop is waiting if its blocker was asked
// for and is waiting. Otherwise it is held.
func (b *batch) block(j *job) {
	if j.blocker == "" || j.landed() {
		return
	}
	by := b.byID[j.blocker]
	kind, how := fault.Held, "is held"
	switch {
	case by.view != nil && by.view.State() == record.Discontinued:
		how = "was discontinued"
	case fault.KindOf(by.err) == fault.Infra:
		how = "failed"
	case fault.KindOf(by.err) == fault.Waiting && by.asked:
		kind, how = fault.Waiting, "is waiting"
	case !by.asked:
		how = fmt.Sprintf("this run does not include (%v)", by.err)
	}
	j.passed, j.err = false, &fault.Error{Kind: kind, Err: fmt.Errorf("it needs %s, which %s", by.id.Short(), how)}
}

// passedUnlanded returns the jobs of those loops that have passed and have not landed.
func (b *batch) passedUnlanded(ids []record.LoopID) []*job {
	var jobs []*job
	for _, id := range ids {
		if j := b.byID[id]; j.passed && !j.landed() {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// worstError is the one rule for the exit code: the worst of the loops that were asked for.
func (b *batch) worstError() error {
	var errs []error
	// A cause comes before the loops that it holds.
	ids := b.graph.Order()
	slices.SortStableFunc(ids, func(x, y record.LoopID) int {
		return min(len(b.byID[x].blocker), 1) - min(len(b.byID[y].blocker), 1)
	})
	for _, id := range ids {
		if j := b.byID[id]; j.asked && j.err != nil {
			stop := &verdict.Stop{Reason: id.Short() + ": " + j.err.Error()}
			errs = append(errs, &fault.Error{Kind: fault.KindOf(j.err), Err: stop})
		}
	}
	return fault.Worst(errs...)
}

// refresh returns the project as it stands now. With fetch, it first fetches the
// target and the policy, and the branches with some more prefixes.
func refresh(ctx context.Context, p *load.Project, fetch bool, more ...string) (*load.Project, error) {
	if fetch {
		if err := p.Repo.FetchBranches(ctx, append(more, p.Base.Name, p.Default.Name)...); err != nil {
			return nil, fmt.Errorf("%w; to run without origin, pass --local", err)
		}
	}
	return p.Reopen()
}

// withOrigin turns off what needs a remote, if there is none.
func (o Options) withOrigin(ctx context.Context, p *load.Project) (Options, error) {
	url, err := p.Repo.RemoteURL(ctx, gitstate.OriginName)
	if err != nil {
		return o, err
	}
	o.Fetch = o.Fetch && url != ""
	o.Share = o.Share && o.Fetch
	if !o.Fetch {
		return o, nil
	}
	_, err = p.Forge(ctx)
	o.onGitHub = err == nil
	switch {
	case errors.Is(err, forge.ErrNoToken):
		p.Tell(load.Event{Text: "GitHub is not asked about pull requests: " + err.Error()})
	case errors.Is(err, forge.ErrNoHost): // Origin is a plain git remote.
	case err != nil:
		return o, err
	}
	return o, nil
}
