package report

import (
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/orchestrate/schedule"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// Item is a work item, or any loops that share an item's name, in waves.
type Item struct {
	ID    record.LoopID `json:"id"`
	Waves [][]*Part     `json:"waves"`
}

// Part is one of an item's PR loops, or a planned task that has none yet.
type Part struct {
	ID    record.LoopID   `json:"id"`
	Title string          `json:"title,omitempty"`
	PR    int             `json:"pr,omitempty"`
	Needs []record.LoopID `json:"needs,omitempty"`
	// Standing is shown for a part that this clone has no loop for.
	Standing string `json:"standing,omitempty"`

	wave int
}

// items groups loops by item, in the order of their first loop.
func items(p *load.Project, loops []*Loop) ([]Item, error) {
	var order []record.LoopID
	groups := map[record.LoopID][]*Loop{}
	for _, loop := range loops {
		id := loop.ID.Item()
		if groups[id] == nil {
			order = append(order, id)
		}
		groups[id] = append(groups[id], loop)
	}
	all := []Item{}
	for _, id := range order {
		group := groups[id]
		if len(group) > 1 || group[0].ID == id || group[0].ID != id.PRLoop() && !group[0].Landed {
			parts, err := partsOf(p, id, group)
			if err != nil {
				return nil, err
			}
			all = append(all, Item{ID: id, Waves: inWaves(parts)})
		}
	}
	return all, nil
}

func partsOf(p *load.Project, item record.LoopID, loops []*Loop) (map[record.LoopID]*Part, error) {
	parts := map[record.LoopID]*Part{}
	part := func(id record.LoopID) *Part {
		if parts[id] == nil {
			parts[id] = &Part{ID: id, Standing: "Not started"}
		}
		return parts[id]
	}
	for _, loop := range loops {
		if loop.ID != item {
			part(loop.ID).Needs = slices.Clone(loop.Needs)
			part(loop.ID).PR = max(loop.PR, part(loop.ID).PR)
		}
		for _, inner := range loop.Inner {
			part(inner.ID).Standing, part(inner.ID).PR = string(inner.Standing), max(inner.PR, part(inner.ID).PR)
		}
	}
	plan, err := planOf(p, item)
	if plan != nil {
		for _, task := range plan.Tasks {
			t := part(item + "/" + record.LoopID(task.ID))
			t.Title, t.wave = render.Line(task.Name), task.Wave
		}
	}
	return parts, err
}

// planOf returns the item's committed plan, or nil. `plan check` is what reports a faulty one.
func planOf(p *load.Project, item record.LoopID) (*record.Plan, error) {
	for _, tree := range []record.ObjectID{p.Head.Tip.Tree, p.Base.Tip.Tree} {
		data, err := p.Repo.ReadFile(tree, record.PlanFile(string(item)), record.MaxPlanSize)
		if errors.Is(err, gitstate.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if lines, faulty := intake.PlanLines(data); faulty == nil {
			if plan, faults := intake.Plan(lines); len(faults) == 0 {
				return plan, nil
			}
		}
	}
	return nil, nil
}

// inWaves orders parts as the scheduler would, and keeps only the needs that are worth a line.
func inWaves(parts map[record.LoopID]*Part) [][]*Part {
	var loops, unordered []schedule.Loop
	for id, part := range parts {
		part.Needs = slices.DeleteFunc(part.Needs, func(need record.LoopID) bool { return parts[need] == nil })
		loops = append(loops, schedule.Loop{ID: id, Needs: part.Needs, Wave: part.wave})
		unordered = append(unordered, schedule.Loop{ID: id})
	}
	g, cycle := schedule.New(loops)
	if cycle != nil {
		// Each loop on the cycle is held, and says so itself.
		g, _ = schedule.New(unordered)
	}
	waves := [][]*Part{}
	for _, ids := range g.Waves() {
		var wave []*Part
		for _, id := range ids {
			parts[id].Needs = directNeeds(g, id)
			wave = append(wave, parts[id])
		}
		waves = append(waves, wave)
	}
	return waves
}

// directNeeds leaves out the needs that another need implies. It returns none if there are too many to draw.
func directNeeds(g *schedule.Graph, id record.LoopID) []record.LoopID {
	const maxDrawn = 50
	needs := g.Needs(id)
	if len(needs) > maxDrawn {
		return nil
	}
	var implied []record.LoopID
	for _, need := range needs {
		implied = append(implied, g.Needs(need)...)
	}
	return slices.DeleteFunc(slices.Clone(needs), func(need record.LoopID) bool {
		return slices.Contains(implied, need)
	})
}
