package load

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
)

// BorrowedKey is the git config key that marks a local branch as borrowed: we made it from origin's,
// only to commit a record to. Git drops the key with the branch.
func BorrowedKey(branch string) string { return "branch." + branch + ".pdcaBorrowed" }

// Latest returns origin's copy of a borrowed branch that origin has left behind, and otherwise the branch itself.
// A fetch moves no local branch, so without this a reviewer would go on seeing the work that they sent back.
//
//	base---A---D          borrowed: checked out nowhere, and its decision D was pushed
//	    \
//	     A'---D'---B      origin's, which once held D
func (p *Project) Latest(ctx context.Context, b gitstate.Branch) (gitstate.Branch, error) {
	if !b.IsLocal() || b.Ref == p.Head.Ref {
		return b, nil
	}
	borrowed, err := p.Repo.Config(BorrowedKey(b.Name))
	if borrowed == "" {
		return b, err
	}
	theirs, err := p.Repo.FindBranch(b.Name, gitstate.Origin)
	switch {
	case errors.Is(err, gitstate.ErrNotFound):
		return b, nil
	case err != nil:
		return b, err
	case theirs.Tip.ID == b.Tip.ID:
		return b, nil
	}
	pushed, pushedErr := p.Repo.OnceHeld(ctx, theirs, b)
	rewrittenHere, rewrittenErr := p.Repo.OnceHeld(ctx, b, theirs)
	checkout, checkoutErr := p.Repo.CheckoutOf(ctx, b.Name)
	if err := errors.Join(pushedErr, rewrittenErr, checkoutErr); err != nil {
		return b, fmt.Errorf("compare %s with origin's: %w", b.Name, err)
	}
	if !pushed || rewrittenHere || checkout != nil {
		return b, nil
	}
	return theirs, nil
}

// standsInForBorrowed reports whether the loop is read from origin's copy of a borrowed branch, as Latest chooses.
func (l *Loop) standsInForBorrowed() (bool, error) {
	if l.Branch.Ref != gitstate.Origin+l.Branch.Name {
		return false, nil
	}
	borrowed, err := l.Repo.Config(BorrowedKey(l.Branch.Name))
	if borrowed == "" {
		return false, err
	}
	local, err := l.Repo.FindBranch(l.Branch.Name, gitstate.Heads)
	if errors.Is(err, gitstate.ErrNotFound) {
		return false, nil
	}
	return err == nil && local.Tip.ID != l.Branch.Tip.ID, err
}

// LatestBranches lists the Latest of each of the repository's branches.
func (p *Project) LatestBranches(ctx context.Context) ([]gitstate.Branch, error) {
	branches, err := p.Repo.Branches(ctx)
	if err != nil {
		return nil, err
	}
	for i, b := range branches {
		if branches[i], err = p.Latest(ctx, b); err != nil {
			return nil, err
		}
	}
	return branches, nil
}
