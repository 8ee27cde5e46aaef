// Package decide drafts a person's decisions, signs them and commits them.
package decide

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Draft returns an unsigned decision about a loop as it stands, or nil if there is nothing left to decide.
type Draft func(*load.View) (*record.Decision, error)

// Make drafts a decision, has the person sign it, and commits it.
func Make(ctx context.Context, t *drive.Txn, person *Person, draft Draft) error {
	d, err := draft(t.View)
	if err != nil {
		return err
	}
	if d == nil {
		return nil
	}
	if err := Sign(t.View, person, d); err != nil {
		return err
	}
	if err := commit(ctx, t, d); err != nil {
		return err
	}
	if d.Token == record.TokenAccept {
		return warnOfUncommitted(ctx, t.View)
	}
	return nil
}

// commit commits a signed decision, with the summary that reports it.
func commit(ctx context.Context, t *drive.Txn, d *record.Decision) error {
	l, v := t.Loop, t.View
	name, previous := v.Snapshot.Bundle.NextDecision(d.Kind)
	if err := l.Project.Signers.Verify(d); err != nil {
		return fault.Heldf("the decision does not count: %w", err)
	}
	if d.Loop != l.ID || d.Previous != previous {
		return fault.Heldf("the decision does not follow the last one on %s; make it again", l.ID)
	}
	files := record.Files{}
	if err := files.Put(name, d); err != nil {
		return err
	}
	if hasSummary(v) {
		summary, err := load.SummaryFiles(withDecision(v.Snapshot, d))
		if err != nil {
			return err
		}
		maps.Copy(files, summary)
	}
	return t.Record(ctx, cmp.Or(string(d.Token), "record a "+string(d.Kind)), files)
}

// hasSummary reports whether the loop is so far on that its summary must follow each decision.
func hasSummary(v *load.View) bool {
	return v.Node() == verdict.NodeApproval || v.Node() == verdict.NodeHumanApproval ||
		v.State() == record.Complete && v.Loop.Subject == verdict.OpenLoop
}

// withDecision returns the snapshot as it will be once a verified decision is committed.
func withDecision(s *verdict.Snapshot, d *record.Decision) *verdict.Snapshot {
	after, bundle := *s, *s.Bundle
	bundle.Decisions = append(slices.Clone(bundle.Decisions), d)
	after.Bundle, after.Signatures = &bundle, append(slices.Clone(s.Signatures), verdict.Signature{Valid: true})
	return &after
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
