package orchestrate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// agreedRefs remember the last commit of each branch that this clone and origin both had.
const agreedRefs = "refs/pdca/shared/"

// sharing lets clones run the same loops. A loop is driven only under a lease on
// origin, from origin's latest copy, and is pushed as the lease is given up.
type sharing struct {
	*batch
	repo      *gitstate.Repo
	owner     string
	leaseTime time.Duration
}

func newShare(b *batch) (*sharing, error) {
	p := b.project()
	owner, err := ledger.CloneID(p.Repo)
	return &sharing{
		batch:     b,
		repo:      p.Repo,
		owner:     owner,
		leaseTime: time.Duration(p.Config.Driver.ClaimSecs) * time.Second,
	}, err
}

func (s *sharing) drive(ctx context.Context, t *turn) error {
	j, name := t.job, t.job.id.Branch()
	if j.view != nil {
		name = j.view.Loop.Branch.Name
	}
	theirs, err := s.tip(gitstate.Origin + name)
	if err != nil {
		return err
	}
	if t.idle() && j.view.Loop.Branch.Tip.ID == theirs.ID {
		_, err := ensureLocalBranch(ctx, j.view.Loop)
		return errors.Join(err, s.markAgreed(ctx, name, theirs.ID))
	}
	// The lock keeps two runs in one clone from both taking its lease for theirs.
	unlock, err := s.repo.Lock("the claim on " + j.id)
	if err != nil {
		return err
	}
	defer func() { _ = unlock() }() // The lock ends with the process in any case.
	lease, err := ledger.TakeLease(ctx, s.repo, j.id, s.owner, s.leaseTime)
	if err != nil {
		return err
	}
	driven := false
	err = s.whileRenewing(ctx, lease, func(ctx context.Context) (err error) {
		theirs, err = s.fetchBranch(ctx, t, name)
		if err != nil {
			return err
		}
		if err := t.reload(ctx); err != nil {
			return err
		}
		if j.landed() {
			return nil
		}
		driven = true
		return t.drive(ctx)
	})
	// What was finished is delivered even after an interrupt.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.leaseTime+time.Minute)
	defer cancel()
	ours, readErr := s.tip(gitstate.Heads + name)
	if !driven || ours.ID == "" || ours.ID == theirs.ID {
		return errors.Join(err, readErr, lease.Release(ctx))
	}
	if pushErr := lease.Deliver(ctx, gitstate.Branch{Name: name, Tip: ours}, theirs.ID); pushErr != nil {
		_ = lease.Release(ctx) // A lease that is not released expires.
		return fmt.Errorf("%s was not pushed: %w", name, pushErr)
	}
	return errors.Join(err, s.markAgreed(ctx, name, ours.ID))
}

// whileRenewing keeps a lease alive during work, and stops the work before another clone may take over.
func (s *sharing) whileRenewing(ctx context.Context, lease *ledger.Lease, work func(context.Context) error) error {
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	done := make(chan error, 1)
	go func() { done <- work(working) }()
	tick := time.NewTicker(s.leaseTime / 4)
	defer tick.Stop()
	// Only the wall clock counts the time that a machine was asleep.
	for renewed := time.Now().Round(0); ; {
		select {
		case err := <-done:
			return err
		case <-tick.C:
			if err := lease.Renew(context.WithoutCancel(ctx)); err == nil {
				renewed = time.Now().Round(0)
			} else if time.Since(renewed) > s.leaseTime*5/8 {
				stop(fmt.Errorf("its claim on origin could not be renewed: %w", err))
			}
		}
	}
}

// fetchBranch fetches a branch and returns origin's tip, after moving ours there if only origin's has moved.
// A is the commit that the two last agreed on:
//
//	A---T  theirs     A---O  ours       A---O  ours
//	ours              theirs             \
//	                                      T  theirs
//	ours moves to T   ours stays        the loop is held
//
// A side that is still at A has not moved, even if the other was restacked and no longer descends from A.
func (s *sharing) fetchBranch(ctx context.Context, t *turn, name string) (gitstate.Commit, error) {
	base := t.p.Base
	s.network.Lock()
	err := s.repo.FetchBranches(ctx, name, base.Name)
	s.network.Unlock()
	theirs, theirErr := s.tip(gitstate.Origin + name)
	ours, ourErr := s.tip(gitstate.Heads + name)
	agreed, agreedErr := s.tip(agreedRefs + name)
	target, targetErr := s.tip(base.Ref)
	if err := errors.Join(err, theirErr, ourErr, agreedErr, targetErr); err != nil {
		return theirs, err
	}
	if theirs.ID == "" {
		return theirs, nil
	}
	if target.ID != base.Tip.ID {
		// The other clone may have built on, or landed in, a target that this pass has not seen.
		then, thenErr := s.repo.OwnCommits(ctx, base.Tip.ID, theirs.ID)
		now, nowErr := s.repo.OwnCommits(ctx, target.ID, theirs.ID)
		landed, landedErr := t.p.Has(target.Tree, t.job.id)
		if err := errors.Join(thenErr, nowErr, landedErr); err != nil {
			return theirs, err
		}
		if landed || len(then) != len(now) {
			return theirs, errAgain
		}
	}
	if ours.ID != "" && ours.ID != theirs.ID && theirs.ID != agreed.ID {
		newest := []record.ObjectID{theirs.ID}
		if ours.ID != agreed.ID {
			if newest, err = s.repo.Independent(ctx, []record.ObjectID{ours.ID, theirs.ID}); err != nil {
				return theirs, err
			}
		}
		if len(newest) > 1 {
			return theirs, fault.Heldf("%s and origin/%[1]s have both moved; push or delete yours", name)
		}
		if newest[0] == theirs.ID {
			branch := gitstate.Branch{Name: name, Ref: gitstate.Heads + name, Tip: ours}
			if err := s.repo.Advance(ctx, branch, theirs, func(string) bool { return false }); err != nil {
				return theirs, err
			}
		}
	}
	return theirs, s.markAgreed(ctx, name, theirs.ID)
}

// markAgreed records that this clone and origin both have a branch at a commit.
func (s *sharing) markAgreed(ctx context.Context, name string, on record.ObjectID) error {
	agreed, err := s.tip(agreedRefs + name)
	if err != nil {
		return err
	}
	if agreed.ID == on {
		return nil
	}
	return s.repo.UpdateRef(ctx, agreedRefs+name, agreed.ID, on, "agree with origin")
}

// tip returns the zero Commit for a ref that does not exist.
func (s *sharing) tip(ref string) (gitstate.Commit, error) {
	c, err := s.repo.Resolve(ref)
	if errors.Is(err, gitstate.ErrNotFound) {
		err = nil
	}
	return c, err
}
