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

// merge lands each accepted loop before its dependents start. Here b needs a, and the target moved to N while
// a was built on M:
//
//	M---N  target         M---N---A'  target, after a is restacked, gated again and landed
//	 \                             \
//	  A  a                          B  b, which starts only now
//
// Its invariants:
//
//   - A loop is built on the target alone, never on work that has not landed.
//   - Only an accepted loop lands, one at a time, and only after its gates have
//     passed on the target's current tip. What lands is exactly that head.
//   - On GitHub, only the loop's own pull request is merged, only into the
//     brief's target, and only once every declared check has passed on that head.
type merge struct {
	*batch
	// landing lets one loop land at a time.
	landing sync.Mutex
}

// maxLandings bounds the tries at landing on a target that others keep moving.
const maxLandings = 3

var errTargetMoved = fault.Heldf("its target kept moving while it was tested; run the command again")

func (m *merge) startPoint(_ context.Context, p *load.Project, j *job) (gitstate.Commit, error) {
	if own, ok := m.ownStartPoint(j); ok {
		return own, nil
	}
	return p.Base.Tip, nil
}

func (m *merge) end(context.Context) (string, error) { return "", nil }

func (m *merge) finish(ctx context.Context, j *job) (bool, error) {
	if !j.view.Done() {
		return false, whyIncomplete(j)
	}
	if !j.asked {
		return false, fault.Heldf("it has not landed")
	}
	m.landing.Lock()
	defer m.landing.Unlock()
	for try := 1; ; try++ {
		if err := m.retest(ctx, j); err != nil {
			return false, err
		}
		if j.landed() {
			return true, nil
		}
		err := m.land(ctx, j)
		if errors.Is(err, errTargetMoved) && try < maxLandings {
			continue
		}
		if err != nil {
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
			return false, fmt.Errorf("it was merged at %s, and %s does not show it; fetch, and run the command again",
				tested.ID.Short(), m.project().Base.Name)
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
	if err := t.reload(ctx); err != nil {
		return err
	}
	if j.landed() {
		return nil
	}
	t.startPoint, t.onStartPoint = p.Base.Tip, j.view.Loop.MergeBase.ID == p.Base.Tip.ID
	if err := t.drive(ctx); err != nil {
		return err
	}
	checked, err := j.view.ForMerge(ctx)
	if err != nil {
		return err
	}
	j.view = checked
	return whyIncomplete(j)
}

// land merges the tested head. Off GitHub that is a fast-forward, which fails if the target has moved.
func (m *merge) land(ctx context.Context, j *job) error {
	l := j.view.Loop
	if l.Project.Base.IsLocal() {
		none := func(string) bool { return false }
		target, err := l.Repo.Recover(ctx, l.Project.Base, none)
		if err != nil {
			return err
		}
		if target.Tip.ID != l.Project.Base.Tip.ID {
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
	}
	if !errors.Is(err, forge.ErrNoHost) {
		return err
	}
	if err = l.Repo.PushForward(ctx, l.Branch.Tip.ID, l.Project.Base.Name); err != nil {
		if moved := m.requireSameTarget(ctx, l); moved != nil {
			return moved
		}
	}
	return err
}

// requireSameTarget returns errTargetMoved unless the target is the one that the loop was tested on.
func (m *merge) requireSameTarget(ctx context.Context, l *load.Loop) error {
	if err := m.catchUp(ctx); err != nil {
		return err
	}
	if m.project().Base.Tip.ID != l.Project.Base.Tip.ID {
		return errTargetMoved
	}
	return nil
}

// mergePull publishes a loop, waits for its checks, and merges its pull request. GitHub pins the head of a merge but
// not its base, so the target can still move at the last moment:
//
//	N---X---G  target (X arrived just before the merge G)
//	 \     /
//	  A---'    the head that was tested
//
// G's tree is then not A's, and no gate has run on it, so the loop is held.
func (m *merge) mergePull(ctx context.Context, j *job, hub forge.Forge) error {
	l := j.view.Loop
	published, err := publish.Run(ctx, l)
	if published.View != nil {
		j.view = published.View
	}
	if err != nil {
		return err
	}
	if !j.view.Done() {
		return whyIncomplete(j)
	}
	pr, head, settings := published.PR, l.Branch.Tip, l.Project.Config.Driver
	if pr.Base.Branch != l.Target.Name {
		return fault.Heldf("pull request %d is for %s, and the brief's target is %s; retarget it",
			pr.Number, pr.Base.Branch, l.Target.Name)
	}
	if err := awaitChecks(ctx, l, hub, pr); err != nil {
		return err
	}
	if err := m.requireSameTarget(ctx, l); err != nil {
		return err
	}
	merged, err := hub.Merge(ctx, pr.Number, head.ID, forge.MergeMethod(settings.MergeMethod))
	if err != nil {
		return err
	}
	if err := m.syncLedger(ctx, l); err != nil {
		return err
	}
	c, err := l.Repo.Commit(merged)
	if err != nil {
		return err
	}
	if c.Tree != head.Tree {
		return fault.Heldf("pull request %d was merged just as %s moved, so no gate has run on %s; "+
			"check it, and run the command again", pr.Number, l.Target.Name, merged.Short())
	}
	return nil
}

// syncLedger fetches a merge, and reports it to the ledger.
func (m *merge) syncLedger(ctx context.Context, l *load.Loop) error {
	if err := m.catchUp(ctx); err != nil {
		return err
	}
	m.network.Lock()
	defer m.network.Unlock()
	// Open the loop again, since l remembers its pull request as open.
	fresh, err := l.Project.LoopOn(ctx, l.Branch, l.Onto)
	if err != nil {
		return err
	}
	_, err = share.Sync(ctx, fresh)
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
				return slices.ContainsFunc(checks, func(c forge.Check) bool {
					return strings.EqualFold(c.Name, name) && slices.Contains(states, c.State)
				})
			}
			if has(forge.Failure, forge.Errored) {
				return fault.Heldf("the check %s fails on %s", name, pr.URL)
			}
			if has(forge.Pending) || !has(forge.Success) {
				pending = append(pending, name)
			}
		}
		if len(pending) == 0 {
			return nil
		}
		if !time.Now().Before(deadline) {
			err := fmt.Errorf("%s has not passed on %s yet; run the command again when it has",
				phrase.List(pending), pr.URL)
			return &fault.Error{Kind: fault.Waiting, Err: err}
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(pause, time.Until(deadline))):
		}
	}
}
