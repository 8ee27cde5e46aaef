package audit

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Show returns the standing of a commit on the target, or on a branch that was
// merged into it, and the loop that landed it. The view is nil if it has no loop.
func Show(ctx context.Context, p *load.Project, commit record.ObjectID) (output.Commit, *load.View, error) {
	listing, err := p.Landings(ctx)
	if err != nil {
		return output.Commit{}, nil, err
	}
	l, err := listing.Bringing(ctx, p.Repo, commit)
	if err != nil {
		return output.Commit{}, nil, err
	}
	if l == nil {
		return output.Commit{}, nil, fault.Heldf("commit %s has not landed on %s since the policy arrived",
			commit.Short(), p.Base.Label())
	}
	c := history.Commit{ID: commit, Landing: l.Landing, Source: commit}
	for _, listed := range history.Commits(listing.Landings) {
		if listed.ID == commit {
			c = listed
		}
	}
	if c.Loop == "" {
		return result(c), nil, nil
	}
	v, err := p.LandedLoop(c.Loop).Load(ctx)
	return result(c), v, err
}
