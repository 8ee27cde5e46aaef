package next

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// recordAttempt records the change in hand as an attempt that no runner made, with what was said of it.
func recordAttempt(ctx context.Context, t *drive.Txn, said roles.Build) (err error) {
	s := t.View.Snapshot
	attempt := record.Attempt{
		Binding: s.Binding, Author: record.Author{Runner: record.Manual}, Files: s.Change,
		Notes: said.Notes, MissingDependencies: said.MissingDependencies,
	}
	if attempt.By, err = author(t.Loop); err != nil {
		return err
	}
	if attempt.AssistedBy, err = assistants(t); err != nil {
		return err
	}
	if attempt.ConfirmedMissing, err = gating.ConfirmMissing(
		ctx,
		t.Loop.Project,
		said.MissingDependencies,
	); err != nil {
		return err
	}
	return t.RecordOne(ctx, "record the attempt", record.FileAttempt, &attempt)
}

// assistants lists the agents that the records or the commits name, and the one that is handing the attempt in.
func assistants(t *drive.Txn) ([]record.Assistant, error) {
	l := t.Loop
	inCommits, err := l.Assistants()
	if err != nil {
		return nil, err
	}
	all := record.Assistants(t.View.Snapshot.Bundle.Assistants(), inCommits)
	if l.Detached {
		return all, nil // Who asks for a verdict must not change it.
	}
	caller := l.Project.Caller
	if caller == "" || caller == agent.Unnamed {
		caller = cmp.Or(agent.InSession(os.Getenv), caller)
	}
	if caller == agent.Unnamed && len(all) > 0 {
		return all, nil
	}
	return record.Assistants(all, []record.Assistant{caller}), nil
}

// author returns who wrote the branch's last commit that is not ours.
func author(l *load.Loop) (string, error) {
	for _, id := range l.Commits {
		c, err := l.Repo.Commit(id)
		if err != nil {
			return "", err
		}
		if !drive.IsRecordCommit(c, l.ID) {
			return c.Author, nil
		}
	}
	return "", nil
}

// summarize writes the summary that a person reads before deciding.
func summarize(ctx context.Context, t *drive.Txn) error {
	s := t.View.Snapshot
	files, err := t.View.SummaryFiles()
	if err != nil {
		return err
	}
	// A damaged record can go: any that a node needed has been made again by now.
	for _, damage := range s.Bundle.Damaged {
		if _, made := files[damage.File]; !made && damage.Repairable() {
			files[damage.File] = nil
		}
	}
	return t.Record(ctx, "ready for sign-off", files)
}

// canBeRenderedAgain reports whether one of an attempt's records says nothing that the others in its archive do not.
// A summary may: what a policy found then cannot be found again.
func canBeRenderedAgain(name string, summary *record.Summary, carried *record.CarryForward) bool {
	if name != record.FileSummary || summary == nil {
		return name == record.FileSummaryText
	}
	return !slices.ContainsFunc(summary.Findings, func(f record.Finding) bool {
		isCarried := slices.ContainsFunc(carried.Findings, func(c record.Finding) bool { return c.ID == f.ID })
		return f.Kind != record.Standing && !isCarried
	})
}

// archive moves the rejected attempt's records into iteration-v<N>, beside the
// brief that it was built from and the reasons to carry forward.
func archive(ctx context.Context, t *drive.Txn) error {
	l, v := t.Loop, t.View
	carried, deferred := verdict.CarryForward(v.Snapshot)
	dir := record.IterationDir(carried.Iteration) + "/"
	files := record.Files{record.FileDeferred: nil}
	if err := files.Put(dir+record.FileCarryForward, carried); err != nil {
		return err
	}
	if len(deferred) > 0 {
		if err := files.Put(record.FileDeferred, &record.DeferredFindings{Findings: deferred}); err != nil {
			return err
		}
	}
	var edit gitstate.Edit
	edit.Put(l.Dir(), files)
	set := func(name string, blob record.ObjectID) {
		edit.Set(l.Dir()+"/"+name, gitstate.Entry{Mode: record.ModeFile, ID: blob})
	}
	for name, blob := range v.Records {
		if !record.IsAttemptFile(name) {
			continue
		}
		if !canBeRenderedAgain(name, v.Snapshot.Bundle.Summary, carried) {
			set(dir+name, blob)
		}
		// The plan's review lasts as long as the brief.
		if name != record.ReviewFile(record.PlanReviewer) {
			set(name, "")
		}
	}
	// If the brief was revised first and then squashed away, today's is all there is.
	for _, blob := range []record.ObjectID{carried.Brief, v.Snapshot.Binding.Brief} {
		if _, err := l.Repo.Blob(blob, 0); err == nil {
			set(dir+record.FileBriefText, blob)
			break
		}
	}
	return t.RecordEdit(ctx, fmt.Sprintf("archive attempt %d", carried.Iteration), &edit)
}
