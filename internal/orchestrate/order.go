package orchestrate

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/orchestrate/schedule"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Planned is a task, at the place that a run would give it.
type Planned struct {
	schedule.Loop
	Number record.TaskID
	Name   string
	// Ticked says that its document has it as done.
	Ticked bool
}

// CommittedTasks returns the tasks of a plan or a work item as commits have them. It reads no loop and no checkout.
// item is nil if the slug is no work item's. A plan that is absent or faulty has no tasks: `plan check` says why.
func CommittedTasks(p *load.Project, slug string, item *load.Loop) ([]Planned, error) {
	f := &planFile{
		repo: p.Repo, tree: p.Head.Tip.Tree, slug: slug, path: record.PlanFile(slug), item: item, itemAway: true,
	}
	_, err := p.Repo.ReadFile(f.tree, f.path, record.MaxPlanSize)
	if errors.Is(err, gitstate.ErrNotFound) {
		f.tree = p.Base.Tip.Tree
	}
	if item != nil {
		if f.committed, err = item.Documents(); err != nil {
			return nil, err
		}
	}
	if _, err = f.open(); err == nil || errors.Is(err, ErrNoPlan) {
		_, err = f.withItemsTasks(p, err)
	}
	if err != nil && fault.KindOf(err) == fault.Infra {
		return nil, err
	}
	faulty := err != nil || len(f.faults) > 0
	if faulty {
		return nil, nil
	}
	f.readContracts(f.committed)
	planned := make([]Planned, len(f.Tasks))
	for i, needs := range f.needs() {
		t := &f.Tasks[i]
		planned[i] = Planned{
			Loop:   schedule.Loop{ID: f.Loop(t.ID), Needs: needs, Wave: t.Wave + 1, OnlyNeeds: t.DependsOn != nil},
			Number: t.Number, Name: t.Name, Ticked: f.contracts[t.ID].Ticked,
		}
	}
	return planned, nil
}

// needs lists, for each task, the loops that it waits for besides those of lower waves.
func (f *planFile) needs() [][]record.LoopID {
	type place struct {
		wave int
		file string
	}
	needs, writer := make([][]record.LoopID, len(f.Tasks)), map[place]record.LoopID{}
	for i, t := range f.Tasks {
		for _, id := range t.DependsOn {
			needs[i] = append(needs[i], f.Loop(id))
		}
		// Two tasks of a wave that name the same file would conflict, so they take turns.
		for _, file := range t.CommitOnly {
			if other := writer[place{t.Wave, file}]; other != "" && !slices.Contains(needs[i], other) {
				needs[i] = append(needs[i], other)
			}
			if path.Ext(file) != "" && !strings.ContainsAny(file, "*?[{") {
				writer[place{t.Wave, file}] = f.Loop(t.ID)
			}
		}
	}
	return needs
}
