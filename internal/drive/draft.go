package drive

import (
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// WorkOf returns what a branch has done beside its records.
func WorkOf(ctx context.Context, v *load.View) (newloop.Work, error) {
	l, work := v.Loop, newloop.Work{Files: v.Snapshot.Change.Paths()}
	commits, err := l.Repo.OwnCommits(ctx, l.MergeBase.ID, l.Branch.Tip.ID)
	for _, c := range commits {
		if !IsRecordCommit(c, l.ID) {
			work.Messages = append(work.Messages, c.Message)
		}
	}
	return work, err
}

// KeepDraftTrue makes a drafted brief follow the commits, and takes the mark off one that a person has edited.
func KeepDraftTrue(ctx context.Context, t *Txn) error {
	s := t.View.Snapshot
	if s.Brief.Get(record.FieldDrafted) == "" || t.Loop.Detached {
		return nil
	}
	if !s.Brief.Drafted() {
		if s.Current().Attempt != nil {
			return nil // Evidence is bound to these very bytes.
		}
		return RecordBrief(ctx, t, "take in the brief", newloop.Without(s.Brief, record.FieldDrafted))
	}
	if len(s.Change) == 0 || draftIsSettled(s) {
		return nil
	}
	work, err := WorkOf(ctx, t.View)
	if err != nil {
		return err
	}
	text, err := work.Redraft(render.Brief(s.Brief))
	if err != nil {
		return err
	}
	return RecordBrief(ctx, t, "draft the brief", text)
}

// draftIsSettled reports whether a new draft would undo a judgment. It would void what is on record
// of this same change, as after a squash or a new message, or pass for the new plan that a person asked for.
func draftIsSettled(s *verdict.Snapshot) bool {
	b := s.Bundle
	decided := slices.ContainsFunc(b.Decisions, func(d *record.Decision) bool {
		return s.IsChange(d.Change) || d.Token == record.TokenIteratePlan || d.Token == record.TokenDiscontinue
	})
	archived := slices.ContainsFunc(b.Iterations, func(c *record.CarryForward) bool { return s.IsChange(c.Change) })
	return decided || archived || b.Attempt != nil && s.IsChange(b.Attempt.Change)
}

// RecordBrief commits a new text of the loop's brief.
func RecordBrief(ctx context.Context, t *Txn, what string, text []byte) error {
	files, _, err := newloop.BriefFiles(t.Loop.Dir()+"/"+record.FileBriefText, text)
	if err != nil {
		return err
	}
	return t.Record(ctx, what, files)
}
