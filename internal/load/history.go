package load

import (
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Stored is what a loop with no branch is read from.
type Stored struct {
	Records gitstate.Listing
	Files   record.Files
	// Report is the ledger's report of its merge, or the last of an unmerged loop. It may be nil.
	Report *record.Report
	// Landing is how it came onto the target, or nil.
	Landing *history.Landing
	// Proven spares checking the signatures again, for a landing that has passed.
	Proven bool
}

// loadHistory loads a landed, imported or reported loop. The records of a merge on
// a forge are the ones that were reported with it, since the target lacks the Action's.
func (l *Loop) loadHistory(ctx context.Context) (*View, error) {
	report, err := l.Project.Standing(l.ID)
	if err != nil {
		return nil, err
	}
	var stored Stored
	if l.Subject == verdict.LandedLoop && l.ID.OtherRepo() == "" {
		if stored.Landing, err = l.findLanding(ctx); err != nil {
			return nil, err
		}
	}
	tree, dir := l.Tree(), l.Dir()
	if landing := stored.Landing; landing != nil && landing.RevertedBy != "" {
		head, err := l.Repo.Commit(landing.Head)
		if err != nil {
			return nil, err
		}
		tree = head.Tree
	}
	if report != nil && (l.Subject == verdict.ReportedLoop || report.Event == record.EventMerged) {
		stored.Report = &report.Report
		if !report.MergedLocally() {
			tree, dir = report.Tree, ""
		}
	}
	if stored.Records, err = l.Repo.Records(tree, dir); err != nil {
		return nil, err
	}
	if stored.Files, err = readRecords(l, stored.Records); err != nil {
		return nil, err
	}
	return l.LoadStored(stored)
}

// isStale reports whether the report is a hook's note of some other merge than the one that landed.
func (s Stored) isStale() bool {
	r, landing := s.Report, s.Landing
	return r.MergedLocally() && (landing == nil || r.Head != landing.Head && r.Merge.Commit != landing.Head)
}

// LoadStored is Load for a loop with no branch whose records have been read already.
func (l *Loop) LoadStored(stored Stored) (_ *View, err error) {
	v := l.newView()
	s := v.Snapshot
	v.Records = stored.Records
	parse(v, stored.Files)
	asRecorded(s)
	if r := stored.Report; r != nil && !stored.isStale() {
		v.Reported, s.Report, s.Attested, s.Binding = r, r, r.Attested, r.Binding
		s.Replayed = r.Replayed
		if a := s.Bundle.Attempt; r.Merge != nil && a != nil && !s.IsChange(a.Change) {
			s.Change = nil // Those files are not the ones that were merged.
		}
	}
	if stored.Landing != nil {
		s.Landing = &stored.Landing.Landing
	}
	if s.Signatures, err = l.verifyStored(stored, s.Bundle.Decisions); err != nil {
		return nil, err
	}
	return v.judged(verdict.Of(s)), nil
}

// verifyStored checks decisions against the signers that judged their landing, so that the summary shows what counted.
func (l *Loop) verifyStored(stored Stored, decisions []*record.Decision) (_ []verdict.Signature, err error) {
	if stored.Proven || len(decisions) == 0 {
		return slices.Repeat([]verdict.Signature{{Valid: true}}, len(decisions)), nil
	}
	signers := l.Project.Signers
	if stored.Landing != nil {
		signers, err = l.Project.readSigners(stored.Landing.Policy)
	}
	if err != nil && fault.KindOf(err) != fault.Usage { // A broken file listed nobody.
		return nil, err
	}
	return history.Verify(signers, decisions), nil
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
