package list

import (
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/survey"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Map returns what sum makes of each PR loop and work item that All
// lists. The view is nil for one that cannot be read, and its line says why.
// Results for landed loops are cached under name, as a survey.Question caches them.
func Map[V any](
	ctx context.Context, p *load.Project, open load.OpenLoops, name string, sum func(output.Loop, *load.View) V,
) ([]V, error) {
	type summed struct {
		ID    record.LoopID
		Value V
	}
	var readable, unread []summed
	open.Each(func(b load.OpenBranch, v *load.View, err error) {
		if err != nil {
			unread = append(unread, summed{b.Loops[0], sum(unreadable(b.Loops[0], b.Name, err), nil)})
		} else {
			readable = append(readable, summed{v.Loop.ID, sum(v.Line(), v)})
		}
	})
	items, err := p.Items(ctx)
	if err != nil {
		return nil, err
	}
	views, errs := load.Each(items, load.Workers(), func(l *load.Loop) (*load.View, error) { return l.Load(ctx) })
	for i, v := range views {
		readable = append(readable, summed{items[i].ID, sum(itemLine(items[i], v, errs[i]), v)})
	}
	landed, err := survey.Question[summed]{
		Name:    name,
		Reading: survey.Reading{Also: func(name string) bool { return name == record.FileGraphState }},
		Sum:     func(v *load.View, _ record.Files) summed { return summed{v.Loop.ID, sum(v.Line(), v)} },
	}.Run(ctx, p)
	var values []V
	seen := map[record.LoopID]bool{}
	for _, s := range slices.Concat(readable, unread, landed) {
		if !seen[s.ID] {
			seen[s.ID], values = true, append(values, s.Value)
		}
	}
	return values, err
}

// itemLine is a work item as a listing shows it. One that is finished on the target counts as landed.
func itemLine(l *load.Loop, v *load.View, err error) output.Loop {
	if err != nil {
		line := unreadable(l.ID, l.Branch.Name, err)
		line.Graph, line.Node = record.WorkItemLoop, verdict.GraphOf(record.WorkItemLoop).Start
		return line
	}
	line := v.Line()
	line.Landed = (v.Done() || v.State() == record.Discontinued) && l.Visit != nil
	return line
}
