// Package decide drafts a person's decisions, signs them and commits them.
package decide

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Draft returns an unsigned decision about a loop as it stands, or nil if there is nothing left to decide.
type Draft func(*load.View) (*record.Decision, error)

// Make drafts a decision, has the person sign it, and commits it. It returns
// nil if there is nothing to decide, or if the person has signed as much already.
func Make(ctx context.Context, t *drive.Txn, person *Person, draft Draft) (*record.Decision, error) {
	d, err := draft(t.View)
	if d == nil {
		return nil, err
	}
	err = Sign(t.View, person, d)
	if errors.Is(err, errRepeated) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if err := commit(ctx, t, d); err != nil {
		return nil, err
	}
	if len(d.WaivesReviews) > 0 {
		// The summary waited for the review, and an accept waits for the summary.
		if err := finishRecords(ctx, t); err != nil {
			return d, err
		}
	}
	push, err := t.Loop.PushCommand()
	if err != nil {
		return d, err
	}
	if push != "" {
		t.View.Notes = append(t.View.Notes, "only this clone has the decision; share it with "+push)
	}
	if d.Token == record.TokenAccept {
		return d, warnOfUncommitted(ctx, t.View)
	}
	return d, nil
}

// commit commits a signed decision as a new file. It changes no other, so that
// decisions which are made at once merge with no conflict.
func commit(ctx context.Context, t *drive.Txn, d *record.Decision) error {
	l, bundle := t.Loop, t.View.Snapshot.Bundle
	if err := l.Project.Signers.Verify(d); err != nil {
		return fault.Heldf("the decision does not count: %w", err)
	}
	if d.Loop != l.ID || !slices.Equal(d.After, record.OrderOf(bundle.Decisions).Latest()) {
		return fault.Heldf("the decision does not follow the last one on %s; make it again", l.ID.Short())
	}
	// It follows the fetched decisions too, so they must be wherever it is.
	files := record.Files{}
	maps.Copy(files, t.View.Fetched)
	if err := files.Put(bundle.NextDecision(d), d); err != nil {
		return err
	}
	return t.Record(ctx, cmp.Or(string(d.Token), "record a "+string(d.Kind)), files)
}

// warnOfUncommitted adds a note that names the checkout's uncommitted edits, which an accept does not cover.
func warnOfUncommitted(ctx context.Context, v *load.View) error {
	l := v.Loop
	if !l.CheckedOut() {
		return nil
	}
	files, err := l.Repo.ChangedSince(ctx, l.Branch.Tip.ID)
	if err != nil {
		return err
	}
	if len(files) > 0 {
		v.Notes = append(v.Notes, "your uncommitted edits are not part of what was accepted: "+phrase.List(files))
	}
	return nil
}
