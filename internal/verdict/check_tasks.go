package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// progress is how far the loops of one task have come.
type progress int

const (
	taskUnbuilt progress = iota
	// taskOutdated has landed, but for a contract that has changed since.
	taskOutdated
	taskAccepted
	taskLanded
)

// progressOf returns the progress of the task's least advanced loop. An open loop holds the item by itself.
func (it *Item) progressOf(t record.Task) progress {
	var all []progress
	for _, l := range it.Loops {
		work := it.Work[l.ID]
		switch {
		case !slices.Contains(work.Tasks, t.ID):
		case l.Standing == record.LoopAccepted:
			all = append(all, taskAccepted)
		case work.Contract != "" && work.Contract != t.Contract.Short():
			all = append(all, taskOutdated)
		default:
			all = append(all, taskLanded)
		}
	}
	if len(all) == 0 {
		return taskUnbuilt
	}
	return slices.Min(all)
}

// HasLanded reports whether the loops that were begun for a task's contract have all landed.
func (it *Item) HasLanded(task record.TaskID, contract record.Digest) bool {
	return it.progressOf(record.Task{ID: task, Contract: contract}) == taskLanded
}

// checkTasks waits for each task that is neither ticked nor landed. A step lands with its task.
// It does not wait for an optional task, nor for the box over a group, whose tasks count in its place.
func checkTasks(f *facts, _ Use) answer {
	o, file := f.Item.outline(record.FileTasks), f.PathOf(record.FileTasks)
	switch {
	case f.Item.Settled, f.skipped(record.FileTasks):
		return pass
	case o == nil || len(o.Tasks) == 0:
		return answer{
			Status:     Held,
			Reason:     "there are no tasks to finish",
			Actor:      Agent,
			Assignment: "List them in " + file + ".",
		}
	}
	var open []string
	least := taskLanded
	var unbuilt record.TaskID
	// reached and inChecklist know a task by its line.
	reached, inChecklist := map[int]progress{}, map[int]bool{}
	for _, t := range o.Tasks {
		own := f.Item.progressOf(t)
		if t.Parent != 0 {
			own = max(own, reached[t.Parent])
		}
		reached[t.Line], inChecklist[t.Line] = own, t.Role == record.TaskChecklist || inChecklist[t.Parent]
		if t.Done || t.Optional || t.Role == record.TaskGroup || own == taskLanded {
			continue
		}
		open = append(open, cmp.Or(string(t.ID), fmt.Sprintf("line %d", t.Line)))
		if !inChecklist[t.Line] {
			least = min(least, own)
			if own == taskUnbuilt {
				unbuilt = cmp.Or(unbuilt, t.ID)
			}
		}
	}
	v := answer{Status: Waiting, Reason: phrase.Count(len(open), "open task") + ": " + phrase.List(open), Actor: Agent}
	switch least {
	case taskLanded:
		if len(open) == 0 {
			return pass
		}
		v.Assignment = "These boxes are a checklist, which no loop builds. Tick each in " + file + " once it holds."
	case taskAccepted:
		v.Actor, v.Command = Human, f.Program+" land "+string(f.ID)
		v.Assignment = fmt.Sprintf("Land their loops, which are accepted. To verify them first, tick them in %s.", file)
	case taskOutdated:
		v.Assignment = fmt.Sprintf("A task's text has changed since its loop landed. "+
			"Tick it in %s, and add a task for what is still to do.", file)
	case taskUnbuilt:
		done := "A task is done once its loop has landed, or it is ticked in " + file + "."
		v.Assignment = "Build each task in a loop of its own. " + done
		if f.Config.HasCoder() {
			v.Assignment = fmt.Sprintf("Have the builder do them all, or begin one with %s start %s/NAME --tasks N. %s",
				f.Program, f.ID, done)
			v.Command = f.Program + " run " + string(f.ID)
		} else {
			v.Begins, v.Command = f.startTask(unbuilt)
		}
	}
	return v
}
