package land

import (
	"context"
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/restack"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/orchestrate/schedule"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// openLoop is a loop that has not landed. If it cannot be read, it has no view, and err says why.
type openLoop struct {
	id     record.LoopID
	branch string
	view   *load.View
	err    error
}

// ended reports whether a loop will never have anything to land.
func (o openLoop) ended() bool {
	return o.view != nil && (o.view.State() == record.Discontinued || o.view.State() == record.Resolved)
}

// openLoops are all the loops that a target lacks.
type openLoops map[record.LoopID]openLoop

func readOpen(ctx context.Context, p *load.Project) (openLoops, error) {
	open := openLoops{}
	// Only loops for the base can land on it, so no brief may choose another.
	err := p.Fork().EachOpen(ctx, func(b load.OpenBranch, v *load.View, err error) {
		if err == nil {
			open[v.Loop.ID] = openLoop{id: v.Loop.ID, branch: b.Name, view: v}
			return
		}
		for _, id := range b.Loops {
			if id.Branch() == b.Name || len(b.Loops) == 1 {
				open[id] = openLoop{id: id, branch: b.Name, err: err}
			}
		}
	})
	return open, err
}

// named returns the loop with an id, or all that go on of a plan or a work item.
func (open openLoops) named(name record.LoopID) []record.LoopID {
	var ids []record.LoopID
	for id, o := range open {
		if id == name || id.Item() == name && !o.ended() {
			ids = append(ids, id)
		}
	}
	if _, exists := open[name.PRLoop()]; exists && len(ids) == 0 {
		return []record.LoopID{name.PRLoop()} // Its landing says why it has ended.
	}
	slices.SortFunc(ids, schedule.Compare)
	return ids
}

// accepted returns the loops that have an accept, as has all that they need.
func (open openLoops) accepted() []record.LoopID {
	unready := func(id record.LoopID) bool {
		o := open[id]
		return o.view == nil || o.ended() || !hasAccept(o.view) || o.view.SentBack() ||
			restack.RequireOwnTarget(o.view) != nil
	}
	var ids []record.LoopID
	for id := range open {
		if !unready(id) && !slices.ContainsFunc(open.withNeeds(id), unready) {
			ids = append(ids, id)
		}
	}
	return ids
}

// needs lists the open loops that must land before one.
func (open openLoops) needs(id record.LoopID) []record.LoopID {
	v := open[id].view
	if v == nil {
		return nil
	}
	var needs []record.LoopID
	for _, need := range slices.Concat(verdict.Prerequisites(v.Snapshot.Brief), v.Loop.Under) {
		o, isOpen := open[need]
		// The children of a loop that was split are under those that need it.
		split := o.ended() && o.view.Snapshot.Bundle.Lineage != nil && len(o.view.Snapshot.Bundle.Lineage.Children) > 0
		if isOpen && !split {
			needs = append(needs, need)
		}
	}
	return needs
}

// withNeeds returns some loops and all that they need, directly or not, each once.
func (open openLoops) withNeeds(ids ...record.LoopID) []record.LoopID {
	var all []record.LoopID
	seen := map[record.LoopID]bool{}
	for ids = slices.Clone(ids); len(ids) > 0; ids = ids[1:] {
		if id := ids[0]; !seen[id] {
			seen[id], all, ids = true, append(all, id), append(ids, open.needs(id)...)
		}
	}
	return all
}

// bottomUp orders some loops and all that they need.
func (open openLoops) bottomUp(ids []record.LoopID) ([]record.LoopID, error) {
	var loops []schedule.Loop
	for _, id := range open.withNeeds(ids...) {
		loops = append(loops, schedule.Loop{ID: id, Needs: open.needs(id)})
	}
	graph, err := schedule.New(loops)
	if err != nil {
		return nil, err
	}
	return graph.Order(), nil
}

// parseNames returns the ids that a person typed, or with none that of the current branch, if it has one.
func parseNames(ctx context.Context, p *load.Project, names []string) ([]record.LoopID, error) {
	if len(names) == 0 {
		here, err := p.Loop(ctx, "")
		if errors.Is(err, load.ErrNoLoop) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		return []record.LoopID{here.ID}, nil
	}
	ids := make([]record.LoopID, len(names))
	for i, name := range names {
		id, err := record.ParseTypedID(name)
		if err != nil {
			return nil, fault.Usagef("%w", err)
		}
		ids[i] = id
	}
	return ids, nil
}
