package orchestrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/publish"
	"github.com/git-pdca/gh-pdca/internal/handler/share"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
)

// merge lands each accepted loop before its dependents start. Its invariants:
//
//   - A loop is built on the target alone, never on work that has not landed.
//   - Only an accepted loop lands, one at a time, and only after its gates have
//     passed on the target's current tip. What lands is exactly that head.
//   - On GitHub, only the loop's own pull request is merged, only into the
//     brief's target, and only once every declared check has passed on that head.
type merge struct {
	*batch
	turn sync.Mutex
}

// maxLandings bounds the tries at landing on a target that others keep moving.
const maxLandings = 3

var errTargetMoved = fault.Heldf("its target kept moving while it was tested; run the command again")

func (m *merge) footing(_ context.Context, p *load.Project, j *job) (gitstate.Commit, error) {
	if own, ok := m.ownFooting(j); ok {
		return own, nil
	}
	return p.Base.Tip, nil
}

func (m *merge) end(context.Context) (string, error) { return "", nil }

func (m *merge) settle(ctx context.Context, j *job) (bool, error) {
	if !j.view.Done() {
		return false, stopOf(j)
	} else if !j.asked {
		return false, fault.Heldf("it has not landed")
	}
	m.turn.Lock()
	defer m.turn.Unlock()
	for try := 1; ; try++ {
		if err := m.retest(ctx, j); err != nil || j.landed() {
			return err == nil, err
		}
		if err := m.land(ctx, j); errors.Is(err, errTargetMoved) && try < maxLandings {
			continue
		} else if err != nil {
			return false, err
		}
		tested := j.view.Loop.Branch.Tip
		if err := m.catchUp(ctx); err != nil {
			return false, err
		}
		if err := m.load(ctx, m.project(), j); err != nil {
			return false, err
		}
		if !j.landed() {
			return false, fmt.Errorf("it was merged at %s, and %s does not show it; fetch, and run the command again", tested.ID.Short(), m.project().Base.Name)
		}
		return true, nil
	}
}

// catchUp moves the run on to the target's current tip.
func (m *merge) catchUp(ctx context.Context) error {
	m.network.Lock()
	defer m.network.Unlock()
	p, err := refresh(ctx, m.project(), m.Fetch)
	if err != nil {
		return err
	}
	// A target that origin has is merged there, whatever our copy holds.
	if theirs, err := p.Repo.FindBranch(p.Base.Name, gitstate.Origin); err == nil && m.Fetch {
		p.Base = theirs
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.current = p
	return nil
}

// retest puts a loop right on the target's tip, and returns nil if it may be merged there.
func (m *merge) retest(ctx context.Context, j *job) error {
	if err := m.catchUp(ctx); err != nil {
		return err
	}
	p, err := m.projectFor(j)
	if err != nil {
		return err
	}
	t := &turn{batch: m.batch, job: j, p: p}
	if err := t.look(ctx); err != nil || j.landed() {
		return err
	}
	t.footing, t.stands = p.Base.Tip, j.view.Loop.MergeBase.ID == p.Base.Tip.ID
	if err := t.drive(ctx); err != nil {
		return err
	}
	checked, err := j.view.ForMerge(ctx)
	if err != nil {
		return err
	}
	j.view = checked
	return stopOf(j)
}

// land merges the tested head. Off GitHub that is a fast-forward, which fails if the target has moved.
func (m *merge) land(ctx context.Context, j *job) error {
	l := j.view.Loop
	if l.Project.Base.IsLocal() {
		none := func(string) bool { return false }
		if target, err := l.Repo.Recover(ctx, l.Project.Base, none); err != nil {
			return err
		} else if target.Tip.ID != l.Project.Base.Tip.ID {
			return errTargetMoved
		}
		return l.Repo.Advance(ctx, l.Project.Base, l.Branch.Tip, none)
	}
	if !m.Fetch {
		return fault.Usagef("it is accepted, and cannot land on origin's %s with --local", l.Project.Base.Name)
	}
	hub, err := l.Project.Forge(ctx)
	if err == nil {
		return m.mergePull(ctx, j, hub)
	} else if !errors.Is(err, forge.ErrNoHost) {
		return err
	}
	if err = l.Repo.PushForward(ctx, l.Branch.Tip.ID, l.Project.Base.Name); err != nil {
		if moved := m.stillOn(ctx, l); moved != nil {
			return moved
		}
	}
	return err
}

// stillOn returns errTargetMoved unless the target is the one that the loop was tested on.
func (m *merge) stillOn(ctx context.Context, l *load.Loop) error {
	if err := m.catchUp(ctx); err != nil || m.project().Base.Tip.ID == l.Project.Base.Tip.ID {
		return err
	}
	return errTargetMoved
}

func (m *merge) mergePull(ctx context.Context, j *job, hub forge.Forge) error {
	l := j.view.Loop
	published, err := publish.Run(ctx, l)
	if published.View != nil {
		j.view = published.View
	}
	if err != nil {
		return err
	} else if !j.view.Done() {
		return stopOf(j)
	}
	pr, head, settings := published.PR, l.Branch.Tip, l.Project.Config.Driver
	if pr.Base.Branch != l.Target.Name {
		return fault.Heldf("pull request %d is for %s, and the brief's target is %s; retarget it", pr.Number, pr.Base.Branch, l.Target.Name)
	}
	if err := awaitChecks(ctx, l, hub, pr); err != nil {
		return err
	}
	if err := m.stillOn(ctx, l); err != nil {
		return err
	}
	merged, err := hub.Merge(ctx, pr.Number, head.ID, forge.MergeMethod(settings.MergeMethod))
	if err == nil {
		err = m.report(ctx, l)
	}
	if err != nil {
		return err
	}
	// GitHub pins the head of a merge, but not its base.
	if c, err := l.Repo.Commit(merged); err != nil {
		return err
	} else if c.Tree != head.Tree {
		return fault.Heldf("pull request %d was merged just as %s moved, so no gate has run on %s; check it, and run the command again",
			pr.Number, l.Target.Name, merged.Short())
	}
	return nil
}

// report fetches a merge, and tells the ledger of it.
func (m *merge) report(ctx context.Context, l *load.Loop) error {
	if err := m.catchUp(ctx); err != nil {
		return err
	}
	m.network.Lock()
	defer m.network.Unlock()
	fresh, err := l.Project.LoopOn(ctx, l.Branch, l.Onto) // It does not remember the pull request as open.
	if err == nil {
		_, err = share.Sync(ctx, fresh)
	}
	return err
}

// awaitChecks waits for every declared check to pass on the head. One that is absent has not passed.
func awaitChecks(ctx context.Context, l *load.Loop, hub forge.Forge, pr *forge.Pull) error {
	settings := l.Project.Config.Driver
	deadline := time.Now().Add(time.Duration(settings.MergeWaitSecs) * time.Second)
	l.Project.Tell(load.Event{Loop: l.ID, Task: "checks"})
	defer l.Project.Tell(load.Event{Loop: l.ID, Task: "checks", Done: true})
	for pause := 200 * time.Millisecond; ; pause = min(2*pause, 15*time.Second) {
		checks, err := hub.Checks(ctx, l.Branch.Tip.ID)
		if err != nil {
			return err
		}
		var pending []string
		for _, name := range settings.MergeChecks {
			has := func(states ...forge.State) bool {
				return slices.ContainsFunc(checks, func(c forge.Check) bool { return strings.EqualFold(c.Name, name) && slices.Contains(states, c.State) })
			}
			if has(forge.Failure, forge.Errored) {
				return fault.Heldf("the check %s fails on %s", name, pr.URL)
			} else if has(forge.Pending) || !has(forge.Success) {
				pending = append(pending, name)
			}
		}
		if len(pending) == 0 {
			return nil
		} else if !time.Now().Before(deadline) {
			return &fault.Error{Kind: fault.Waiting, Err: fmt.Errorf("%s has not passed on %s yet; run the command again when it has", phrase.List(pending), pr.URL)}
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(pause, time.Until(deadline))):
		}
	}
}
