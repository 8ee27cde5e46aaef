package report

import (
	"cmp"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/orchestrate"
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

	// wave and onlyNeeds are those of schedule.Loop.
	wave      int
	onlyNeeds bool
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
		if len(group) == 1 && group[0].ID == id.PRLoop() {
			continue
		}
		parts, err := partsOf(p, id, group)
		if err != nil {
			return nil, err
		}
		if len(parts) > 1 || len(group) > 1 || group[0].ID == id || !group[0].Landed {
			all = append(all, Item{ID: id, Waves: inWaves(parts)})
		}
	}
	return all, nil
}

// partsOf returns an item's PR loops, and its tasks that have none.
func partsOf(p *load.Project, id record.LoopID, loops []*Loop) (map[record.LoopID]*Part, error) {
	parts := map[record.LoopID]*Part{}
	part := func(id record.LoopID) *Part {
		if parts[id] == nil {
			parts[id] = &Part{ID: id, Standing: "Not started"}
		}
		return parts[id]
	}
	var item *load.Loop
	for _, loop := range loops {
		if loop.ID != id {
			part(loop.ID).Needs = slices.Concat(loop.Needs, loop.Under)
			part(loop.ID).PR = max(loop.PR, part(loop.ID).PR)
		} else if loop.view != nil {
			item = loop.view.Loop
		}
		for _, inner := range loop.Inner {
			part(inner.ID).Standing, part(inner.ID).PR = standings[inner.Standing], max(inner.PR, part(inner.ID).PR)
		}
	}
	tasks, err := orchestrate.CommittedTasks(p, string(id), item)
	if err != nil {
		return nil, err
	}
	doers, err := doersOf(item, loops)
	if err != nil {
		return nil, err
	}
	doer := map[record.LoopID]record.LoopID{}
	for _, task := range tasks {
		doer[task.ID] = task.ID
		if parts[task.ID] == nil {
			doer[task.ID] = cmp.Or(doers[task.Number], task.ID)
		}
	}
	for _, task := range tasks {
		begun := parts[doer[task.ID]] != nil
		t := part(doer[task.ID])
		if task.Ticked && !begun {
			t.Standing = "Ticked off"
		}
		if t.Title == "" {
			t.Title, t.wave, t.onlyNeeds = render.Line(task.Name), task.Wave, task.OnlyNeeds
		}
		t.wave = max(t.wave, task.Wave)
		for _, need := range task.Needs {
			if doer[need] != t.ID {
				t.Needs = append(t.Needs, doer[need])
			}
		}
	}
	return parts, nil
}

// standings has the words for a loop that only the item knows of.
var standings = map[record.LoopStanding]string{
	record.LoopOpen: "Open elsewhere", record.LoopAccepted: "Accepted", record.LoopMerged: "Landed",
	record.LoopForced: "Forced", record.LoopAbandoned: "Discontinued", record.LoopReleased: "Left out",
}

// doersOf says which loop was begun for each task, going by the briefs. item may be nil.
func doersOf(item *load.Loop, loops []*Loop) (map[record.TaskID]record.LoopID, error) {
	doers := map[record.TaskID]record.LoopID{}
	loops = slices.DeleteFunc(slices.Clone(loops), func(l *Loop) bool {
		return l.Tasks == "" || l.State == record.Discontinued
	})
	if item == nil || len(loops) == 0 {
		return doers, nil
	}
	documents, err := item.Documents()
	if err != nil {
		return nil, err
	}
	file, err := item.Project.TasksFile(item.Tree(), item.ID)
	if err != nil {
		return nil, err
	}
	// A document that cannot be parsed names no task, and the item says so itself.
	outline, _ := intake.Outline(documents[file])
	for _, loop := range loops {
		brief := &record.Brief{Parts: []record.BriefPart{{Field: record.FieldTasks, Value: loop.Tasks}}}
		for _, task := range intake.TaskWork(outline, brief).Tasks {
			doers[task] = cmp.Or(doers[task], loop.ID)
		}
	}
	return doers, nil
}

// inWaves orders parts as the scheduler would, and keeps only the needs that are worth a line.
func inWaves(parts map[record.LoopID]*Part) [][]*Part {
	var loops, unordered []schedule.Loop
	for id, part := range parts {
		part.Needs = slices.DeleteFunc(part.Needs, func(need record.LoopID) bool { return parts[need] == nil })
		loops = append(loops, schedule.Loop{ID: id, Needs: part.Needs, Wave: part.wave, OnlyNeeds: part.onlyNeeds})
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
