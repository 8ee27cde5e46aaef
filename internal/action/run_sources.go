package action

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// runSource lists runs that may have run the gates, newest first.
type runSource func(context.Context) ([]forge.Run, error)

// runSources returns where to look for a view's runs, likeliest first. No one place
// is enough: a listing holds a hundred runs, and one that is filtered can lag.
func (j *job) runSources(v *load.View) []runSource {
	onBranch := j.listing(forge.RunFilter{Workflow: j.workflow, Branch: v.Loop.Branch.Name})
	if j.mode != modeVerdict {
		return []runSource{onBranch} // What this job does not find, it runs.
	}
	head := cmp.Or(j.event.commit, v.Loop.Pull.Head.Commit)
	return []runSource{
		j.listing(forge.RunFilter{Workflow: j.workflow, Commit: head}),
		onBranch,
		func(ctx context.Context) ([]forge.Run, error) { return j.linkedRuns(ctx, v.Loop.Pull.Head.Commit) },
		j.listing(forge.RunFilter{}),
	}
}

// listing returns a listing with the event's own run in it, as the event has it.
func (j *job) listing(filter forge.RunFilter) runSource {
	return func(ctx context.Context) ([]forge.Run, error) {
		runs, err := j.hub.Runs(ctx, filter)
		if err != nil {
			return nil, err
		}
		if own := j.event.run; own != nil {
			runs = slices.DeleteFunc(runs, func(run forge.Run) bool { return run.Number == own.Number })
			runs = append(runs, *own)
		}
		slices.SortFunc(runs, func(a, b forge.Run) int { return cmp.Compare(b.Number, a.Number) })
		return runs, nil
	}
}

// linkedRuns returns the runs that the latest verdicts on a commit link to.
func (j *job) linkedRuns(ctx context.Context, commit record.ObjectID) ([]forge.Run, error) {
	statuses, err := j.hub.Statuses(ctx, commit)
	if err != nil {
		return nil, err
	}
	var numbers []int64
	for _, status := range statuses {
		number, _ := strconv.ParseInt(path.Base(status.TargetURL), 10, 64) // What is no number reads as 0.
		if strings.EqualFold(status.Context, forge.LoopContext) && number > 0 && !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		}
	}
	var runs []forge.Run
	for _, number := range numbers[:min(len(numbers), maxRuns)] {
		run, err := j.hub.Run(ctx, number)
		if errors.Is(err, forge.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		runs = append(runs, *run)
	}
	return runs, nil
}

// reportedRows returns the gates' rows as the Action last reported them, if that was of the view's content.
// They outlive the runs, but anyone with write permission can write the ledger. So they serve only to
// describe a merge that has happened, and never to allow one.
func reportedRows(v *load.View) ([]gates.Row, error) {
	book, err := v.Loop.Project.Ledger()
	if err != nil {
		return nil, err
	}
	report, err := book.Latest(v.Loop.ID, record.ByAction)
	if err != nil {
		return nil, err
	}
	if report == nil {
		return nil, gating.ErrNoRows
	}
	reported, err := book.Gates(report)
	if err != nil {
		return nil, err
	}
	if reported == nil {
		return nil, gating.ErrNoRows
	}
	found := newResults(v)
	found.Rows = reported.Rows
	return found.source(v)
}
