package driver

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// recordAttempt records the change in hand as a person's attempt, with what
// they said of it in answer.
func (l *Loop) recordAttempt(ctx context.Context, v *View, answer record.Attempt) (*View, error) {
	attempt := record.Attempt{
		Binding: v.Snapshot.Binding, Author: record.Author{Runner: record.Manual}, Files: v.Snapshot.Change,
		Notes: answer.Notes, MissingDependencies: answer.MissingDependencies,
	}
	var err error
	if attempt.By, err = l.author(); err != nil {
		return nil, err
	}
	if attempt.ConfirmedMissing, err = l.ConfirmMissing(ctx, answer.MissingDependencies); err != nil {
		return nil, err
	}
	files := record.Files{}
	if err := files.Put(record.FileAttempt, &attempt); err != nil {
		return nil, err
	}
	return l.Record(ctx, v, "record the attempt", files)
}

// author returns who wrote the branch's last commit that is not ours.
func (l *Loop) author() (string, error) {
	for _, id := range l.commits {
		if c, err := l.Repo.Commit(id); err != nil || !isRecordCommit(c, l.ID) {
			return c.Author, err
		}
	}
	return "", nil
}

func (l *Loop) summarize(ctx context.Context, v *View) (*View, error) {
	files, err := summaryFiles(v.Snapshot)
	if err != nil {
		return nil, err
	}
	// Any that a node needed has been made again by now.
	for _, damage := range v.Snapshot.Bundle.Damaged {
		if _, made := files[damage.File]; !made && damage.Repairable() {
			files[damage.File] = nil
		}
	}
	return l.Record(ctx, v, "ready for sign-off", files)
}

func summaryFiles(s *verdict.Snapshot) (record.Files, error) {
	b := summarized(s)
	files := record.Files{record.FileSummaryText: render.SummaryFile(renderSummary(s, b))}
	return files, errors.Join(files.Put(record.FileSummary, b.Summary), files.Put(record.FileBrief, s.Brief))
}

func summarized(s *verdict.Snapshot) *record.Bundle {
	b := s.Current()
	b.Summary = verdict.Summary(s)
	return b
}

// Summary renders the loop's summary from its records. The committed
// SUMMARY.md is never shown, because anyone can edit it, unless it was imported
// and its text is all there is.
func (v *View) Summary() []byte {
	if v.importedSummary != nil {
		return v.importedSummary
	}
	b := summarized(v.Snapshot)
	if recorded := v.Snapshot.Bundle.Summary; v.Snapshot.Landed && recorded != nil {
		b.Summary.AtSignoff = recorded.AtSignoff
	}
	return renderSummary(v.Snapshot, b)
}

// archive moves the rejected attempt's records into iteration-v<N>, beside the
// brief that it was built from and the reasons to carry forward.
func (l *Loop) archive(ctx context.Context, v *View) (*View, error) {
	carried, deferred := verdict.CarryForward(v.Snapshot)
	archive := record.IterationDir(carried.Iteration) + "/"
	files := record.Files{record.FileDeferred: nil}
	err := files.Put(archive+record.FileCarryForward, carried)
	if len(deferred) > 0 {
		err = errors.Join(err, files.Put(record.FileDeferred, &record.DeferredFindings{Findings: deferred}))
	}
	if err != nil {
		return nil, err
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
		set(archive+name, blob)
		// The plan's review lasts as long as the brief.
		if name != record.ReviewFile(record.PlanReviewer) {
			set(name, "")
		}
	}
	// If the brief was revised first and then squashed away, today's is all there is.
	for _, blob := range []record.ObjectID{carried.Brief, v.Snapshot.Binding.Brief} {
		if _, err := l.Repo.Blob(blob, 0); err == nil {
			set(archive+record.FileBriefText, blob)
			break
		}
	}
	return l.recordEdit(ctx, v, fmt.Sprintf("archive attempt %d", carried.Iteration), &edit)
}
