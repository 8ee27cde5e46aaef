package load

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Stored is what a loop with no branch is read from.
type Stored struct {
	Records gitstate.Listing
	Files   record.Files
	// Report is the ledger's report that the records came with, or nil if they are the target's.
	Report *record.Report
	// Verify checks its decisions. It is called only if there are any.
	Verify func([]*record.Decision) ([]verdict.Signature, error)
}

// loadHistory loads a landed, imported or reported loop. A merge's records are
// the ones that were reported with it, since the target lacks the Action's.
func (l *Loop) loadHistory(ctx context.Context) (*View, error) {
	report, err := l.Project.Standing(l.ID)
	if err != nil {
		return nil, err
	}
	stored := Stored{Verify: func(decisions []*record.Decision) ([]verdict.Signature, error) {
		return l.Project.VerifyLanded(ctx, l.ID, Arrival{}, decisions)
	}}
	tree, dir := l.Tree(), l.Dir()
	if report != nil && (l.Subject == verdict.ReportedLoop || report.Event == record.EventMerged) {
		stored.Report, tree, dir = &report.Report, report.Tree, ""
	}
	if stored.Records, err = l.Repo.Records(tree, dir); err != nil {
		return nil, err
	}
	if stored.Files, err = readRecords(l, stored.Records); err != nil {
		return nil, err
	}
	return l.LoadStored(stored)
}

// LoadStored is Load for a loop with no branch whose records have been read already.
func (l *Loop) LoadStored(stored Stored) (_ *View, err error) {
	v := l.newView()
	s := v.Snapshot
	v.Records = stored.Records
	parse(v, stored.Files)
	asRecorded(s)
	if r := stored.Report; r != nil {
		v.Reported, s.Report, s.Attested, s.Binding = r, r, r.Attested, r.Binding
		s.Replayed = r.Replayed
		if a := s.Bundle.Attempt; r.Merge != nil && a != nil && !s.IsChange(a.Change) {
			s.Change = nil // Those files are not the ones that were merged.
		}
	}
	if len(s.Bundle.Decisions) > 0 {
		if s.Signatures, err = stored.Verify(s.Bundle.Decisions); err != nil {
			return nil, err
		}
	}
	return v.judged(verdict.Of(s)), nil
}

// asRecorded fills a snapshot with what its loop recorded, since today's tree and policy never judged it.
func asRecorded(s *verdict.Snapshot) {
	b, project := s.Bundle, s.Config.Project
	s.Config = config.Default()
	s.Config.Project = project
	if b.Summary != nil {
		s.Binding.Change, s.Replayed, s.Target = b.Summary.Change, b.Summary.Replayed, b.Summary.Target
	}
	if b.Attempt != nil && b.Summary == nil {
		s.Binding.Change = b.Attempt.Change
	}
	if b.Attempt != nil && s.IsChange(b.Attempt.Change) {
		s.Change = b.Attempt.Files
	}
	if b.Gates == nil {
		return
	}
	for _, row := range b.Gates.Rows {
		s.Gates = append(s.Gates, verdict.RecordedGate(row))
		if row.Inputs == "" {
			s.Tree = row.Tree
		}
	}
}
