package load

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// OpenBranch is a branch that has PR loops which its target lacks.
type OpenBranch struct {
	gitstate.Branch
	Loops []record.LoopID
}

// OpenLoops is every open PR loop, loaded once for several readers.
type OpenLoops []opened[*View]

// OpenLoops loads the open loop of each branch.
func (p *Project) OpenLoops(ctx context.Context) (OpenLoops, error) {
	branches, err := p.LatestBranches(ctx)
	if err != nil {
		return nil, err
	}
	open, err := LoadOpen(ctx, p, branches, func(v *View) *View { return v })
	slices.SortStableFunc(
		open,
		func(a, b opened[*View]) int { return p.Rank(a.Name, a.Loops...) - p.Rank(b.Name, b.Loops...) },
	)
	return open, err
}

// Each visits every loop once. A branch whose loop cannot be read
// is passed with the error, so that it hides no other.
func (open OpenLoops) Each(visit func(OpenBranch, *View, error)) {
	seen := map[record.LoopID]bool{}
	for _, o := range open {
		if o.Err == nil {
			if seen[o.Kept.Loop.ID] {
				continue
			}
			seen[o.Kept.Loop.ID] = true
		}
		visit(o.OpenBranch, o.Kept, o.Err)
	}
}

// EachOpen loads the OpenLoops, and visits Each of them.
func (p *Project) EachOpen(ctx context.Context, visit func(OpenBranch, *View, error)) error {
	open, err := p.OpenLoops(ctx)
	open.Each(visit)
	return err
}

// Rank puts a loop's own branch before any copy of it.
func (p *Project) Rank(branch string, loops ...record.LoopID) int {
	switch {
	case branch == p.Head.Name:
		return 0
	case slices.ContainsFunc(loops, func(id record.LoopID) bool { return id.Branch() == branch }):
		return 1
	}
	return 2
}

// opened is what was kept of an open loop, or why it cannot be read.
type opened[V any] struct {
	OpenBranch
	Kept V
	Err  error
}

// LoadOpen loads the open loop of each branch that has one, and holds on only to what keep returns.
//
//nolint:revive // Open is taken, and callers only range over the result.
func LoadOpen[V any](
	ctx context.Context,
	p *Project,
	branches []gitstate.Branch,
	keep func(*View) V,
) ([]opened[V], error) {
	forks, history, err := forks(ctx, p, branches)
	if err != nil {
		return nil, err
	}
	return InParallel(ctx, forks, func(b gitstate.Branch) ([]opened[V], error) {
		loops, _, err := addedBy(ctx, p, history, b)
		if err != nil {
			return nil, err
		}
		if loops, err = p.withoutLandedElsewhere(b, loops); err != nil {
			return nil, err
		}
		if len(loops) == 0 {
			return nil, nil
		}
		o := opened[V]{OpenBranch: OpenBranch{Branch: b, Loops: loops}}
		v, err := loadUnlanded(ctx, p, history, b)
		switch {
		case err != nil:
			o.Err = err
		case v == nil:
			return nil, nil
		default:
			o.Kept = keep(v)
		}
		return []opened[V]{o}, nil
	})
}

// loadUnlanded loads a branch's loop. It returns nil if there is none, or it has landed.
func loadUnlanded(ctx context.Context, p *Project, history *gitstate.History, b gitstate.Branch) (*View, error) {
	l, err := loopIn(ctx, p, history, b, p.Base)
	l, err = p.followBrief(ctx, b, l, err)
	if err != nil {
		return nil, err
	}
	if l.ID == "" || l.Landed() {
		return nil, nil
	}
	return l.Load(ctx)
}

// Names lists the open loops and the work items as a person types them.
func (p *Project) Names(ctx context.Context) (names []string, _ error) {
	carriers, err := allCarriers(ctx, p)
	for _, c := range carriers {
		for _, id := range c.loops {
			names = append(names, id.Short())
		}
	}
	items, itemsErr := p.Items(ctx)
	for _, item := range items {
		names = append(names, string(item.ID))
	}
	slices.Sort(names)
	return slices.Compact(names), cmp.Or(err, itemsErr)
}

// UnlandedIn lists what has started between two trees, and is not on the target.
func (p *Project) UnlandedIn(from, to record.ObjectID) (loops, items []record.LoopID, err error) {
	added, err := p.Repo.Added(from, to, p.Root())
	if err != nil {
		return nil, nil, err
	}
	for _, f := range added {
		id, ok := record.LoopAt(p.Root(), f.Path)
		if !ok {
			continue
		}
		landed, err := p.Has(p.Base.Tip.Tree, id)
		if err != nil {
			return nil, nil, err
		}
		switch {
		case landed:
		case id.IsItem():
			items = append(items, id)
		default:
			loops = append(loops, id)
		}
	}
	return loops, items, nil
}

// forks returns the branches whose own commits change the records, with their
// history. Of the others it does not open the directory of loops, which can be huge.
func forks(ctx context.Context, p *Project, branches []gitstate.Branch) ([]gitstate.Branch, *gitstate.History, error) {
	tips := make([]record.ObjectID, len(branches))
	for i, b := range branches {
		tips[i] = b.Tip.ID
	}
	history, err := p.Repo.Since(ctx, p.Base.Tip.ID, tips...)
	if err != nil {
		return nil, nil, err
	}
	forks, err := history.Changing(branches, p.Root())
	return forks, history, err
}

// addedBy lists the PR loops and work items that a branch started and the target lacks.
func addedBy(
	ctx context.Context,
	p *Project,
	history *gitstate.History,
	b gitstate.Branch,
) (loops, items []record.LoopID, err error) {
	// A branch with no merge base is compared with the target itself. Loading it says what is wrong.
	from := p.Base.Tip
	if span, err := history.Range(ctx, b.Tip.ID); err == nil && len(span.MergeBases) > 0 {
		if from, err = p.Repo.Commit(span.MergeBases[0]); err != nil {
			return nil, nil, err
		}
	}
	return p.UnlandedIn(from.Tree, b.Tip.Tree)
}

// carrier is a branch with the loops and work items that it started.
type carrier struct {
	gitstate.Branch
	loops, items []record.LoopID
}

// carriers says what each of some branches started, and leaves out those that changed no record.
func carriers(ctx context.Context, p *Project, branches []gitstate.Branch) ([]carrier, error) {
	forks, history, err := forks(ctx, p, branches)
	if err != nil {
		return nil, err
	}
	return InParallel(ctx, forks, func(b gitstate.Branch) ([]carrier, error) {
		loops, items, err := addedBy(ctx, p, history, b)
		return []carrier{{b, loops, items}}, err
	})
}

func readCarriers(ctx context.Context, p *Project) ([]carrier, error) {
	branches, err := p.branches(ctx)
	if err != nil {
		return nil, err
	}
	return carriers(ctx, p, branches)
}

// branchesWith lists the branches that have a loop or a work item which the target lacks.
func branchesWith(ctx context.Context, p *Project, id record.LoopID) (branches []gitstate.Branch, _ error) {
	carriers, err := allCarriers(ctx, p)
	for _, c := range carriers {
		if slices.Contains(c.loops, id) || slices.Contains(c.items, id) {
			branches = append(branches, c.Branch)
		}
	}
	return branches, err
}
