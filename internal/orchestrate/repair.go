package orchestrate

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// fieldStackedBecause tells a builder and a reader why the run added a "Stacks on" to a brief.
const fieldStackedBecause record.Field = "Stacked because"

// repair puts a task on top of the work that it does not fit beside. There its builder sees that work, and its own
// gates show the break, so the task is rebuilt like any other:
//
//	M---A      a and b conflict, or        M---A---B'
//	 \         are red only together
//	  B
type repair struct {
	// on is empty if the task only has to move to the target's tip.
	on  []record.LoopID
	why string
}

// repairs are those that a run has asked for. Each lasts in its task's brief once it is made, and a run that is
// killed before then finds the need for it again.
type repairs struct {
	// of is written only between passes.
	of map[record.LoopID]repair
	// postponed holds the ids of the tasks that have waited a pass for repairs below them.
	postponed *sync.Map
}

func newRepairs() repairs { return repairs{of: map[record.LoopID]repair{}, postponed: &sync.Map{}} }

func (r repairs) putOff(id record.LoopID) { r.postponed.Store(id, true) }

func (r repairs) wasPutOff(id record.LoopID) bool {
	_, was := r.postponed.Load(id)
	return was
}

// sendBack takes a loop off the line, and has the next pass repair it. It stays held if it is not the run's to
// change: a person wrote its brief or its code, or it was not asked for. So does one that a repair did not help.
func (s *stack) sendBack(j *job, r repair, held error) {
	s.withdraw(j, held)
	earlier, repaired := s.repairs.of[j.id]
	isNew := func(id record.LoopID) bool { return !slices.Contains(earlier.on, id) }
	if !j.isTask() || !j.asked || !j.rebuildable || repaired && !slices.ContainsFunc(r.on, isNew) {
		return
	}
	onto := s.project().Base.Name
	if len(r.on) > 0 {
		onto = phrase.List(shortIDs(r.on))
	}
	s.project().Tell(load.Event{Loop: j.id, Text: fmt.Sprintf("%s is stacked on %s. %s", j.id.Short(), onto, r.why)})
	r.on = slices.Concat(earlier.on, r.on)
	s.repairs.of[j.id], j.curable, s.repairing = r, true, true
}

func shortIDs(ids []record.LoopID) []string {
	short := make([]string, len(ids))
	for i, id := range ids {
		short[i] = id.Short()
	}
	return short
}

// withStacking returns the records that a task is due, with a brief that names all that it was stacked on.
// It adds to the brief, so a person's edits of that are kept.
func (t *turn) withStacking(files record.Files) (record.Files, error) {
	j := t.job
	if len(j.stackedOn) == 0 || j.view == nil {
		return files, nil
	}
	text, rewritten := files[record.FileBriefText]
	if !rewritten {
		committed, err := t.p.Repo.Blob(j.view.Snapshot.Binding.Brief, record.MaxBriefSize)
		if err != nil {
			return nil, err
		}
		text = committed
	}
	name := j.view.Loop.Dir() + "/" + record.FileBriefText
	_, brief, err := newloop.BriefFiles(name, text)
	if err != nil {
		return nil, err
	}
	var missing []string
	for _, id := range j.stackedOn {
		if !slices.Contains(brief.StacksOn, id) {
			missing = append(missing, string(id))
		}
	}
	if len(missing) == 0 {
		return files, nil
	}
	text = fmt.Appendf(slices.Clone(text), "\n- **%s:** %s\n", record.FieldStacksOn, codeList(missing))
	if why := t.repairs.of[j.id].why; why != "" {
		text = fmt.Appendf(text, "- **%s:** %s\n", fieldStackedBecause, render.Code(why))
	}
	stacked, brief, err := newloop.BriefFiles(name, text)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(brief.StacksOn, record.LoopID(missing[0])) {
		return nil, fault.Heldf("%s ends inside a code block or a comment, so nothing can be added; close that", name)
	}
	all := record.Files{}
	maps.Copy(all, files)
	maps.Copy(all, stacked)
	return all, nil
}
