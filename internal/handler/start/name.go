package start

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// FreeID returns the id for a new loop with a name: the name's own or, if each loop that had
// it has ended, its next use. If one has not, it returns that loop's id and a hold.
func FreeID(ctx context.Context, p *load.Project, first record.LoopID) (record.LoopID, error) {
	p = p.Still(ctx)
	n, err := p.LatestUse(ctx, first)
	if err != nil {
		return first, err
	}
	return freeFrom(ctx, p, first, n)
}

// freeFrom is FreeID from the name's nth use onwards.
func freeFrom(ctx context.Context, p *load.Project, first record.LoopID, n int) (record.LoopID, error) {
	for ; ; n++ {
		id, err := record.ParseLoopID(string(first.Use(n)))
		if err != nil {
			return first, fault.Heldf(
				"%s has ended, and its name is too long to be numbered; choose another",
				first.Short(),
			)
		}
		l, err := p.Find(ctx, id)
		switch {
		case errors.Is(err, load.ErrNoLoop):
			return id, nil
		case err != nil:
			return id, err
		case l.Subject == verdict.ImportedLoop:
			return id, l.WhyTaken(ctx)
		}
		over, err := hasEnded(ctx, l)
		if err != nil {
			return id, err
		}
		if !over {
			return id, fault.Heldf("%s has already begun; run git switch %s", id.Short(), l.Branch.Name)
		}
	}
}

// hasEnded reports whether a loop has landed or was discontinued.
func hasEnded(ctx context.Context, l *load.Loop) (bool, error) {
	if l.Landed() {
		return true, nil
	}
	v, err := l.Load(ctx)
	if err != nil {
		return false, err
	}
	return v.State() == record.Discontinued, nil
}

// branchName names a new loop's branch: after the name that was asked for, unless an earlier loop left such a branch.
func branchName(p *load.Project, first, id record.LoopID) string {
	_, err := p.Repo.FindBranch(first.Branch(), gitstate.Heads, gitstate.Origin)
	if errors.Is(err, gitstate.ErrNotFound) {
		return first.Branch()
	}
	return id.Branch()
}
