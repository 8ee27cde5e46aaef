// Package land puts accepted loops on their target, one at a time and from the bottom up.
// Here b needs a, and the target has moved to N since they were built:
//
//	M---N  target         M---N---A'---B'  target, after each was restacked, gated and squashed
//	 \
//	  A---B  a, b
//
// Its invariants:
//
//   - Only what `check` passes lands, and only on the brief's own target.
//   - The tree that lands is the one that the gates passed on, whatever the method.
//     In a merge queue, the gates that count are the queue's.
//   - A branch is deleted only if the target has all its work.
//   - It keeps no state. What has landed is read from the target, so a rerun goes on.
package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Options say how loops land. The zero value uses the policy's method, and origin if there is one.
type Options struct {
	Method forge.MergeMethod
	// Offline uses no remote.
	Offline bool
	// Fetching, if set, is held during each fetch, for a caller that fetches too.
	Fetching sync.Locker
}

// Landing is one loop, or one work item's documents, that came onto the target.
type Landing struct {
	Loop   record.LoopID `json:"loop"`
	Target string        `json:"target"`
	// Commit is the target's tip just after.
	Commit record.ObjectID `json:"commit"`
	// Method is a merge method, or ByQueue.
	Method forge.MergeMethod `json:"method"`
}

// ByQueue is the method of a landing through a merge queue, whose own settings choose how it merges.
const ByQueue forge.MergeMethod = "queue"

// Lander lands loops on one target. It is not safe for concurrent use.
type Lander struct {
	// Project is as it stood when the target was last read.
	Project *load.Project
	// Landed lists what it has landed, in order.
	Landed []Landing

	// deleted lists the branches that it has deleted, here or on origin.
	deleted []string
	// undeleted lists the landed branches whose deletion was interrupted.
	undeleted []string

	opts Options
	// online says that origin is used, and hub is nil unless that is on a forge and has the target.
	online bool
	hub    forge.Forge
}

// New returns a Lander for the project's base as it is now. It also fetches origin's branches with some prefixes.
func New(ctx context.Context, p *load.Project, opts Options, prefixes ...string) (*Lander, error) {
	url, err := p.Repo.RemoteURL(ctx, gitstate.OriginName)
	if err != nil {
		return nil, err
	}
	opts.Fetching = cmp.Or[sync.Locker](opts.Fetching, new(sync.Mutex))
	d := &Lander{Project: p, opts: opts, online: url != "" && !opts.Offline}
	if err := d.fetch(ctx, prefixes...); err != nil {
		return nil, err
	}
	target := d.Project.Base
	switch {
	case target.IsLocal():
		return d, nil
	case d.Project.Unpushed:
		return nil, fault.Heldf("origin/%s lacks the commit that set up git pdca; push %[1]s first", target.Name)
	case opts.Offline:
		return nil, fault.Usagef("it is accepted, and cannot land on origin's %s with --local", target.Name)
	case target.Remote() != gitstate.OriginName:
		return nil, fault.Heldf("the target is %s, and loops land only on origin; merge them there", target.Label())
	}
	d.hub, err = d.Project.Forge(ctx)
	if errors.Is(err, forge.ErrNoHost) {
		d.hub = nil
		return d, nil
	}
	return d, err
}

func (d *Lander) method() forge.MergeMethod {
	return cmp.Or(d.opts.Method, forge.MergeMethod(d.Project.Config.Driver.MergeMethod))
}

// fetch is reread, after fetching the target, the policy and the branches with some more prefixes.
func (d *Lander) fetch(ctx context.Context, prefixes ...string) error {
	p := d.Project
	if d.online {
		d.opts.Fetching.Lock()
		err := p.Repo.FetchBranches(ctx, append(prefixes, p.Base.Name, p.Default.Name)...)
		d.opts.Fetching.Unlock()
		if err != nil {
			return fmt.Errorf("fetch %s: %w", p.Base.Name, err)
		}
	}
	return d.reread()
}

// reread moves on to the target's current tip. A target that origin has is landed on there, whatever our copy holds.
func (d *Lander) reread() error {
	p, err := d.Project.Reopen()
	if err != nil {
		return err
	}
	if d.online && p.Base.IsLocal() {
		theirs, err := findBranch(p, p.Base.Name, gitstate.Origin)
		if err != nil {
			return err
		}
		if theirs != nil {
			p.Base = *theirs
		}
	}
	d.Project = p
	return nil
}

// findBranch returns nil for a branch that does not exist.
func findBranch(p *load.Project, name string, prefixes ...string) (*gitstate.Branch, error) {
	b, err := p.Repo.FindBranch(name, prefixes...)
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &b, nil
}

// maxTries bounds the tries at landing on a target that others keep moving.
const maxTries = 3

var errTargetMoved = fault.Heldf("its target kept moving while it was tested; run the command again")

// Loop lands the loop on a branch, and removes the branch. The view is of the loop as it was last judged.
// It is nil if the loop had landed already, or cannot be read.
func (d *Lander) Loop(ctx context.Context, id record.LoopID, branch string) (*load.View, error) {
	v, err := d.land(ctx, id, branch)
	if err != nil {
		return v, err
	}
	d.remove(ctx, id, branch)
	return v, nil
}

// land tests a branch on the target's tip and lands it, and starts again if the target moves in between.
func (d *Lander) land(ctx context.Context, id record.LoopID, branch string) (*load.View, error) {
	for try := 1; ; try++ {
		c, err := d.open(ctx, id, branch)
		if c == nil {
			return nil, err
		}
		landing, err := c.land(ctx)
		if errors.Is(err, errTargetMoved) && try < maxTries {
			continue
		}
		if landing != nil {
			d.Landed = append(d.Landed, *landing)
			d.tell(id, "%s landed on %s as %s (%s)", id.Short(), landing.Target, landing.Commit.Short(), landing.Method)
		}
		return c.view, err
	}
}

// requireSameTarget returns errTargetMoved unless the target is still the one that a loop was tested on.
func (d *Lander) requireSameTarget(ctx context.Context, tested gitstate.Branch) error {
	if err := d.fetch(ctx); err != nil {
		return err
	}
	if d.Project.Base.Tip.ID != tested.Tip.ID {
		return errTargetMoved
	}
	return nil
}

func (d *Lander) tell(id record.LoopID, format string, args ...any) {
	d.Project.Tell(load.Event{Loop: id, Text: fmt.Sprintf(format, args...)})
}

// keepNone has Advance refuse to replace any file that the user has edited.
func keepNone(string) bool { return false }
