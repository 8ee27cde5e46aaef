package orchestrate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// maxQuoted bounds the part of a contract that its brief quotes. The digest covers all of it.
const maxQuoted = record.MaxBriefSize / 8

// readContracts finds each task's contract. If its document has no task of that number, that is the whole document.
func (f *planFile) readContracts(documents record.Files) {
	f.contracts = map[string]record.Contract{}
	parsed := map[string]map[record.TaskID]record.Contract{}
	for _, t := range f.Tasks {
		text := documents[t.Document]
		if text == nil || !isDocument(t.Document) {
			continue
		}
		all, seen := parsed[t.Document]
		if !seen {
			var err error
			all, err = intake.Contracts(text)
			if err != nil {
				f.faultf(t.Line, "%s: %v", t.Document, err)
			}
			parsed[t.Document] = all
			f.warnings = append(f.warnings, intake.TaskNotes(t.Document, text)...)
		}
		contract, found := all[t.Number]
		if !found {
			contract = all[""]
		}
		f.contracts[t.ID] = contract
	}
}

// checkQuestions faults a question that names a task which the plan lacks, since it would hold nothing.
func (f *planFile) checkQuestions() {
	for i, l := range f.lines {
		if l.Type != record.LineGated {
			continue
		}
		q := f.Question(l.ID)
		if q == nil {
			continue // The line has a fault already.
		}
		for _, id := range append([]string{q.Task}, q.Tasks...) {
			if id != "" && !slices.ContainsFunc(f.Tasks, func(t record.PlanTask) bool { return t.ID == id }) {
				f.faultf(i+1, "%s names the task %.60q, and no task has that id", q.ID, id)
			}
		}
	}
}

// findIgnored notes which of the run's files git ignores. Those are shown to agents, and never committed or pushed.
func (r *planRun) findIgnored(ctx context.Context) (err error) {
	r.ignored, err = r.repo.IgnoredAmong(ctx, slices.Sorted(maps.Keys(r.documents)))
	return err
}

func (f *planFile) seats(t *record.PlanTask) config.Seats {
	return config.Seats{Preset: f.Preset, Tier: t.Tier}
}

// terms returns the fields that tie a task's brief to its contract, its seats and its work item.
func (r *planRun) terms(t *record.PlanTask) []intake.Value {
	values := []intake.Value{
		{Field: record.FieldPreset, Text: r.Preset},
		{Field: record.FieldTier, Text: string(t.Tier)},
		{Field: record.FieldContract, Text: r.contracts[t.ID].Digest.Short()},
	}
	if r.item != nil {
		values = append(values, intake.Value{Field: record.FieldWorkItem, Text: r.slug})
	}
	return values
}

// quotedContract returns the section of a task's brief that holds its contract, or "".
func (r *planRun) quotedContract(t *record.PlanTask) string {
	text := r.contracts[t.ID].Text
	if text == "" || slices.Contains(r.ignored, t.Document) {
		return ""
	}
	return "\n## Contract\n\n" + render.CodeBlock(render.Clip(text, maxQuoted)) + "\n"
}

// publicDesc returns a task's desc without any sentence of a document that git ignores.
func (r *planRun) publicDesc(t *record.PlanTask) string {
	if !slices.Contains(r.ignored, t.Document) {
		return t.Desc
	}
	pointer := t.Pointer
	pointer.Summary = ""
	return pointer.String()
}

// termsChanged reports whether a task that has begun needs a new brief, for its contract or its seats.
func (r *planRun) termsChanged(t *record.PlanTask, v *load.View) bool {
	s := v.Snapshot
	seats := config.SeatsIn(s.Brief)
	if seats == (config.Seats{}) && s.Brief.Get(record.FieldContract) == "" {
		// The brief is of format 1. A new one would void the work, so it gets one only if there is none to lose.
		return len(s.Change) == 0 && s.Bundle.Attempt == nil
	}
	if r.contractChanged(t, v) {
		return true
	}
	// Work that is done is not paid for again only because other agents would do it now.
	return seats != r.seats(t) && (seats == config.Seats{} || !needsOnlySignoff(v))
}

// contractChanged reports whether a loop was begun for another contract. A clone that lacks the document cannot tell.
func (r *planRun) contractChanged(t *record.PlanTask, v *load.View) bool {
	today := r.contracts[t.ID].Digest
	return today != "" && v.Snapshot.Brief.Get(record.FieldContract) != today.Short()
}

// withoutSettled drops the jobs of the tasks that need no loop here. What needed one then needs what that did.
// The job of a task that is still to be built in another repository waits.
func (r *planRun) withoutSettled(ctx context.Context, b *batch, jobs []*job) ([]*job, error) {
	settled := map[record.LoopID]*job{}
	for _, j := range jobs {
		done, err := r.settled(ctx, b, j)
		if err != nil {
			return nil, err
		}
		if done {
			settled[j.id] = j
		}
	}
	jobs = slices.DeleteFunc(jobs, func(j *job) bool { return settled[j.id] != nil })
	for _, j := range jobs {
		seen, pending := map[record.LoopID]bool{}, slices.Clone(j.needs)
		for j.needs = nil; len(pending) > 0; pending = pending[1:] {
			id := pending[0]
			switch {
			case seen[id]:
			case settled[id] != nil:
				pending = append(pending, settled[id].needs...)
			default:
				j.needs = append(j.needs, id)
			}
			seen[id] = true
		}
	}
	return jobs, nil
}

// settled reports whether a task is ticked with no work of its loop to land, or has landed in another repository.
func (r *planRun) settled(ctx context.Context, b *batch, j *job) (bool, error) {
	contract := r.contracts[j.task.ID]
	if j.absent && r.isOtherRepo(b.project(), contract.Repo) {
		landed := r.itemView != nil && r.itemView.Snapshot.Item.HasLanded(j.task.Number, contract.Digest)
		j.err = &fault.Error{Kind: fault.Waiting, Err: fmt.Errorf(
			"it is built in %s; begin it there with %s start %s, and run again once it has landed or is ticked",
			contract.Repo, r.program, j.id.Short())}
		return landed || contract.Ticked, nil
	}
	if !contract.Ticked || j.absent {
		return contract.Ticked, nil
	}
	j.err = b.load(ctx, b.project(), j)
	if j.view == nil || j.landed() || childrenOf(j.view) != nil {
		return false, context.Cause(ctx)
	}
	return len(j.view.Snapshot.Change) == 0 || j.view.State() == record.Discontinued, nil
}

// isOtherRepo reports whether a task names a repository that origin is not.
func (r *planRun) isOtherRepo(p *load.Project, repo string) bool {
	if repo == "" {
		return false
	}
	url, _ := p.Repo.Config("remote." + gitstate.OriginName + ".url") // With no origin, every name is another's.
	url = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(url), "/"), ".git")
	return !strings.HasSuffix(strings.ReplaceAll(url, ":", "/"), "/"+strings.ToLower(repo))
}

// tellOfContracts says which tasks are ticked, and which have landed for a contract that has changed since.
func (r *planRun) tellOfContracts(p *load.Project) {
	views := map[record.LoopID]*load.View{}
	for _, v := range r.views.All() {
		views[v.Loop.ID] = v
	}
	var skipped []string
	for i := range r.Tasks {
		t := &r.Tasks[i]
		v, ticked := views[r.Loop(t.ID)], r.contracts[t.ID].Ticked
		switch {
		case ticked && v == nil:
			skipped = append(skipped, t.ID)
		case ticked, v == nil, !v.Loop.Landed(), v.Snapshot.Brief.Get(record.FieldContract) == "":
		case r.contractChanged(t, v):
			const why = " landed before its contract changed, and is not built again; add a task for the difference"
			p.Tell(load.Event{Text: v.Loop.ID.Short() + why})
		}
	}
	if len(skipped) > 0 {
		p.Tell(load.Event{Text: "ticked, and so not built: " + phrase.List(skipped)})
	}
}
