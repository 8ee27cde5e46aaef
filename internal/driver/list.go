package driver

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/machine"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// OpenBranch is a branch that has loops which its target lacks.
type OpenBranch struct {
	gitstate.Branch
	Loops []record.LoopID
}

// OpenBranches lists the branches with an unlanded PR loop, local ones first.
func (p *Project) OpenBranches(ctx context.Context) ([]OpenBranch, error) {
	branches, err := p.Repo.Branches(ctx)
	if err != nil {
		return nil, err
	}
	return p.withLoops(branches)
}

// withLoops compares trees only, and starts no process.
func (p *Project) withLoops(branches []gitstate.Branch) ([]OpenBranch, error) {
	var open []OpenBranch
	known := map[gitstate.Entry][]record.LoopID{}
	for _, b := range branches {
		root, err := p.Repo.Lookup(b.Tip.Tree, p.Root())
		if err != nil {
			return nil, err
		}
		ids, ok := known[root]
		if !ok {
			added, err := p.Repo.Added(p.Base.Tip.Tree, b.Tip.Tree, p.Root())
			if err != nil {
				return nil, err
			}
			for _, f := range added {
				if id, ok := record.LoopAt(p.Root(), f.Path); ok && !id.IsItem() {
					ids = append(ids, id)
				}
			}
			known[root] = ids
		}
		if len(ids) > 0 {
			open = append(open, OpenBranch{Branch: b, Loops: ids})
		}
	}
	return open, nil
}

// Names lists the open loops and the work items as a person types them.
func (p *Project) Names(ctx context.Context) ([]string, error) {
	branches, err := p.OpenBranches(ctx)
	var names []string
	for _, b := range branches {
		for _, id := range b.Loops {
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

// EachOpen visits every open PR loop once. A branch whose loop cannot be read
// is passed with the error, so that it hides no other.
func (p *Project) EachOpen(ctx context.Context, visit func(OpenBranch, *View, error)) error {
	branches, err := p.OpenBranches(ctx)
	if err != nil {
		return err
	}
	slices.SortStableFunc(branches, func(a, b OpenBranch) int { return p.rank(a.Name, a.Loops...) - p.rank(b.Name, b.Loops...) })
	seen := map[record.LoopID]bool{}
	return p.eachOn(ctx, branches, func(b OpenBranch, v *View, err error) {
		if err == nil {
			if seen[v.Loop.ID] {
				return
			}
			seen[v.Loop.ID] = true
		}
		visit(b, v, err)
	})
}

// rank puts a loop's own branch before any copy of it.
func (p *Project) rank(branch string, loops ...record.LoopID) int {
	switch {
	case branch == p.Head.Name:
		return 0
	case slices.ContainsFunc(loops, func(id record.LoopID) bool { return id.Branch() == branch }):
		return 1
	}
	return 2
}

func (p *Project) eachOn(ctx context.Context, branches []OpenBranch, visit func(OpenBranch, *View, error)) error {
	tips := make([]record.ObjectID, len(branches))
	for i, b := range branches {
		tips[i] = b.Tip.ID
	}
	history, err := p.Repo.Since(ctx, p.Base.Tip.ID, tips...)
	if err != nil {
		return err
	}
	for _, b := range branches {
		var v *View
		l, err := p.loopIn(ctx, history, b.Branch, p.Base)
		if err == nil && (l.ID == "" || l.Landed) {
			continue
		} else if err == nil {
			v, err = l.Load(ctx)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		visit(b, v, err)
	}
	return nil
}

// List lists the open loops, and then the landed ones.
func (p *Project) List(ctx context.Context) ([]LoopResult, error) {
	lists, err := sideBySide(ctx, p.ListOpen, p.listItems, p.ListLanded)
	open := slices.Concat(lists[0], lists[1])
	return append(open, withoutResumed(lists[2], open)...), err
}

// sideBySide makes several listings at once, so that git reads for one while another is judged.
func sideBySide(ctx context.Context, listings ...func(context.Context) ([]LoopResult, error)) ([][]LoopResult, error) {
	lists := make([][]LoopResult, len(listings))
	var group errgroup.Group
	for i, list := range listings {
		group.Go(func() (err error) {
			lists[i], err = list(ctx)
			return err
		})
	}
	return lists, group.Wait()
}

// ListOpen lists the open loops by id.
func (p *Project) ListOpen(ctx context.Context) ([]LoopResult, error) {
	branches, err := p.Repo.Branches(ctx)
	if err != nil {
		return nil, err
	}
	// A line depends on its branch, and on these.
	shared := []string{p.program, p.Base.Name, string(p.Base.Tip.ID), string(p.PolicyTree)}
	ledger, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	shared = append(shared, fmt.Sprint(ledger.Commits()))
	key := func(b gitstate.Branch) string { return fmt.Sprint(b.Ref, b.Tip.ID, b.Ref == p.Head.Ref) }
	cache := openCache[[]LoopResult](p, "open", shared...)
	unknown := slices.DeleteFunc(slices.Clone(branches), func(b gitstate.Branch) bool { return cache.has(key(b)) })
	open, err := p.withLoops(unknown)
	if err != nil {
		return nil, err
	}
	for _, b := range unknown {
		cache.put(key(b), nil)
	}
	var lines []LoopResult
	err = p.eachOn(ctx, open, func(b OpenBranch, v *View, err error) {
		if err == nil {
			cache.put(key(b.Branch), []LoopResult{v.Line()})
			return
		}
		// A failure may pass, so it is not kept.
		cache.drop(key(b.Branch))
		lines = append(lines, unreadable(b.Loops[0], b.Name, err))
	})
	if err != nil {
		return nil, err
	}
	for _, b := range branches {
		lines = append(lines, cache.get(key(b))...)
	}
	cache.save()
	slices.SortStableFunc(lines, func(a, b LoopResult) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), p.rank(a.Branch, a.ID)-p.rank(b.Branch, b.ID))
	})
	return slices.CompactFunc(lines, func(a, b LoopResult) bool { return a.ID == b.ID }), nil
}

func unreadable(id record.LoopID, branch string, err error) LoopResult {
	return LoopResult{
		ID: id, Graph: record.PRLoop, State: record.Unplanned, Node: machine.NodePlanning, Branch: branch,
		Status: machine.Held, Reason: err.Error(), Next: NextResult{Actor: machine.Human},
	}
}

// ListLanded lists the loops on the target.
func (p *Project) ListLanded(ctx context.Context) ([]LoopResult, error) {
	return MapLanded(ctx, p, "landed", nil, func(v *View, _ record.Files) LoopResult { return v.Line() })
}

// MapLanded returns what sum makes of each loop that EachLanded would visit.
// The results are cached under a name, so gob must be able to store them.
func MapLanded[V any](ctx context.Context, p *Project, name string, also func(string) bool, sum func(*View, record.Files) V) ([]V, error) {
	dirs, err := p.landedDirs()
	if err != nil {
		return nil, err
	}
	// A landed loop is history: its result depends on nothing but its directory and its merge.
	keys := make(map[record.LoopID]string, len(dirs))
	cache := openCache[[]V](p, name, p.Base.Name)
	var unknown []itemDir
	for _, dir := range dirs {
		key := string(dir.tree) + dir.name
		for _, merge := range dir.merges {
			key += string(merge.Tree)
		}
		if keys[record.LoopID(dir.name)] = key; !cache.has(key) {
			unknown = append(unknown, dir)
			cache.put(key, nil)
		}
	}
	err = p.eachLandedIn(ctx, unknown, also, func(v *View, files record.Files) error {
		key := keys[v.Loop.ID.Item()]
		cache.put(key, append(cache.get(key), sum(v, files)))
		return nil
	})
	if err != nil {
		return nil, err
	}
	lines := make([]V, 0, len(dirs))
	for _, dir := range dirs {
		lines = append(lines, cache.get(keys[record.LoopID(dir.name)])...)
	}
	cache.save()
	return lines, nil
}

// Queue lists the loops that wait for a person's decision, cheapest first:
// fewest open findings, then fewest files.
func (p *Project) Queue(ctx context.Context) ([]LoopResult, error) {
	lists, err := sideBySide(ctx, p.ListOpen, p.listItems)
	lines := slices.DeleteFunc(slices.Concat(lists...), func(r LoopResult) bool { return r.State != record.AwaitingSignoff && r.Node != machine.NodeEscalated })
	slices.SortStableFunc(lines, func(a, b LoopResult) int {
		return cmp.Or(a.OpenFindings-b.OpenFindings, a.ChangedFiles-b.ChangedFiles)
	})
	return lines, err
}
