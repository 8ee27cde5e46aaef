package load

import (
	"context"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
)

// stillBranches are the branches, and what they started, as they were when first asked for.
type stillBranches struct {
	branches func() ([]gitstate.Branch, error)
	carriers func() ([]carrier, error)
}

// Still returns a copy of the project that looks through the branches only once, however many names it is asked for.
// It does not see a branch move after that, so it is for questions only: commit through none of its handles.
func (p *Project) Still(ctx context.Context) *Project {
	still := p.Fork()
	still.choice = p.choice
	still.ledger.Store(p.ledger.Load())
	still.still = &stillBranches{
		branches: sync.OnceValues(func() ([]gitstate.Branch, error) { return p.LatestBranches(ctx) }),
		carriers: sync.OnceValues(func() ([]carrier, error) { return readCarriers(ctx, still) }),
	}
	return still
}

// branches lists the repository's branches.
func (p *Project) branches(ctx context.Context) ([]gitstate.Branch, error) {
	if p.still != nil {
		return p.still.branches()
	}
	return p.LatestBranches(ctx)
}

// allCarriers says what each branch started.
func allCarriers(ctx context.Context, p *Project) ([]carrier, error) {
	if p.still != nil {
		return p.still.carriers()
	}
	return readCarriers(ctx, p)
}
