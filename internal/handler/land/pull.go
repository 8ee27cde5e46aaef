package land

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/handler/publish"
	"github.com/git-pdca/gh-pdca/internal/handler/share"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
)

// landPull tests and publishes a branch, waits for its checks, and has the forge merge its own pull request.
func (c *candidate) landPull(ctx context.Context) (*Landing, error) {
	if err := c.askForge(ctx); err != nil {
		return nil, err
	}
	pr, err := hosted.FindPull(ctx, c.view.Loop, c.hub, c.view.Snapshot.Bundle.Publish, c.hub.Repo().Owner)
	if err != nil {
		return nil, err
	}
	var queue forge.Queue
	if pr != nil && pr.Open() {
		if err := c.requireOwnBase(pr); err != nil {
			return nil, err
		}
		if queue, err = c.hub.Queue(ctx, pr.Number); err != nil {
			return nil, err
		}
	}
	if queue.Entered {
		return c.awaitQueue(ctx, pr) // A push would take it out again.
	}
	// A queue gates the merge itself, so a restack would only make the checks start again.
	if err := c.test(ctx, queue.Required); err != nil {
		return nil, err
	}
	if pr, err = c.publish(ctx); err != nil {
		return nil, err
	}
	if err := c.awaitChecks(ctx, pr); err != nil {
		return nil, err
	}
	if queue, err = c.hub.Queue(ctx, pr.Number); err != nil {
		return nil, err
	}
	if !queue.Required {
		return c.mergePull(ctx, pr)
	}
	if err := c.hub.Enqueue(ctx, pr, c.view.Loop.Branch.Tip.ID); err != nil {
		return nil, orUnanswered(ctx, err)
	}
	return c.awaitQueue(ctx, pr)
}

// publish brings the pull request up to date, and returns it if it may still be merged.
func (c *candidate) publish(ctx context.Context) (*forge.Pull, error) {
	published, err := publish.Run(ctx, c.view.Loop)
	if published.View != nil {
		c.view = published.View
	}
	if err != nil {
		return nil, err
	}
	if err := c.judge(ctx); err != nil {
		return nil, err
	}
	if published.PR == nil {
		return nil, fault.Heldf("it has no pull request; merge %s yourself", c.view.Loop.Branch.Name)
	}
	return published.PR, nil
}

// requireOwnBase holds a pull request that a person has aimed at another branch. One
// that is still for the lower loop that it was published on is retargeted by publishing.
func (c *candidate) requireOwnBase(pr *forge.Pull) error {
	published := c.view.Snapshot.Bundle.Publish
	if pr.Base.Branch == c.target.Name || published != nil && published.Base == pr.Base.Branch {
		return nil
	}
	return fault.Heldf("pull request %d is for %s, and the brief's target is %s; retarget it",
		pr.Number, pr.Base.Branch, c.target.Name)
}

// mergePull merges the tested head. GitHub pins the head of a merge but not its base,
// so the target can still move at the last moment:
//
//	N---X---G  target (X arrived just before the merge G)
//	 \     /
//	  A---'    the head that was tested
//
// G's tree is then not A's, and no gate has run on it, so nothing more lands.
func (c *candidate) mergePull(ctx context.Context, pr *forge.Pull) (*Landing, error) {
	if err := c.requireSameTarget(ctx, c.target); err != nil {
		return nil, err
	}
	head := c.view.Loop.Branch.Tip
	merged, err := c.hub.Merge(ctx, pr.Number, head.ID, c.method())
	if err != nil {
		return nil, orUnanswered(ctx, err)
	}
	landing := c.landing(merged, c.method())
	if err := c.report(ctx); err != nil {
		return landing, err
	}
	commit, err := c.Project.Repo.Commit(merged)
	if err != nil {
		return landing, err
	}
	if commit.Tree != head.Tree {
		return landing, fault.Heldf("pull request %d was merged just as %s moved, so no gate has run on %s; "+
			"check it, and run the command again", pr.Number, c.target.Name, merged.Short())
	}
	return landing, nil
}

// report fetches a merge, and tells the ledger of it.
func (c *candidate) report(ctx context.Context) error {
	l := c.view.Loop
	if err := c.fetch(ctx, l.Branch.Name); err != nil {
		return err
	}
	c.opts.Fetching.Lock()
	defer c.opts.Fetching.Unlock()
	// Open the loop again, since l remembers its pull request as open.
	fresh, err := l.Project.LoopOn(ctx, l.Branch, l.Onto)
	if err != nil {
		return err
	}
	_, err = share.Sync(ctx, fresh)
	return err
}

// awaitChecks waits for every declared check to pass on the head. One that is absent has not passed.
func (c *candidate) awaitChecks(ctx context.Context, pr *forge.Pull) error {
	return c.await(ctx, "checks", func() (string, error) {
		checks, err := c.hub.Checks(ctx, c.view.Loop.Branch.Tip.ID)
		if err != nil {
			return "", err
		}
		var pending []string
		for _, name := range c.Project.Config.Driver.MergeChecks {
			has := func(states ...forge.State) bool {
				return slices.ContainsFunc(checks, func(check forge.Check) bool {
					return strings.EqualFold(check.Name, name) && slices.Contains(states, check.State)
				})
			}
			if has(forge.Failure, forge.Errored) {
				return "", fault.Heldf("the check %s fails on %s", name, pr.URL)
			}
			if has(forge.Pending) || !has(forge.Success) {
				pending = append(pending, name)
			}
		}
		if len(pending) == 0 {
			return "", nil
		}
		return fmt.Sprintf("%s has not passed on %s yet; run the command again when it has",
			phrase.List(pending), pr.URL), nil
	})
}

// awaitQueue waits for the merge queue to merge a pull request.
func (c *candidate) awaitQueue(ctx context.Context, pr *forge.Pull) (*Landing, error) {
	err := c.await(ctx, "merge queue", func() (string, error) {
		// The queue is asked first, so that a merge in between is not taken for a refusal.
		queue, err := c.hub.Queue(ctx, pr.Number)
		if err != nil {
			return "", err
		}
		if pr, err = c.hub.Pull(ctx, pr.Number); err != nil {
			return "", err
		}
		switch {
		case pr.Merged():
			return "", nil
		case !queue.Entered:
			return "", fault.Heldf("the merge queue dropped %s, which says why; mend that, and run the command again",
				pr.URL)
		}
		return pr.URL + " is in the merge queue; run the command again when it is merged", nil
	})
	if err != nil {
		return nil, orUnanswered(ctx, err)
	}
	return c.landing(pr.MergeCommit, ByQueue), c.report(ctx)
}

// await asks, ever less often, until nothing is pending or merge_wait_secs have passed.
func (c *candidate) await(ctx context.Context, task string, ask func() (pending string, err error)) error {
	p, id := c.Project, c.view.Loop.ID
	deadline := time.Now().Add(time.Duration(p.Config.Driver.MergeWaitSecs) * time.Second)
	p.Tell(load.Event{Loop: id, Task: task})
	defer p.Tell(load.Event{Loop: id, Task: task, Done: true})
	for pause := 200 * time.Millisecond; ; pause = min(2*pause, 15*time.Second) {
		pending, err := ask()
		if pending == "" {
			return err
		}
		if !time.Now().Before(deadline) {
			return &fault.Error{Kind: fault.Waiting, Err: errors.New(pending)}
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(pause, time.Until(deadline))):
		}
	}
}
