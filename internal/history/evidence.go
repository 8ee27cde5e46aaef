package history

import (
	"errors"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load/replays"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// candidate is one reading of how a loop landed.
type candidate struct {
	id         record.LoopID
	root       string
	base, head record.ObjectID
	// diff is all that differs between the two.
	diff    record.Change
	byMerge bool
}

// judge gives the verdict on a candidate, and reports whether its change is one that the loop recorded.
// The commits come first. Only if they prove no accept is the ledger asked.
func (w *walk) judge(c candidate, in scope) (_ Landing, matched bool, _ error) {
	then, err := w.judgeOf(c.base, in, c.byMerge || w.merges[c.head] != "")
	if err != nil {
		return Landing{}, false, err
	}
	if then.absent {
		// The loop that brings the first policy has no other judge.
		managed, err := w.hadPolicy(c.base)
		if err == nil && !managed {
			then, err = w.policyAt(c.head)
		}
		if err != nil {
			return Landing{}, false, err
		}
	}
	l := Landing{Base: c.base, Head: c.head, Policy: then.tree, Root: c.root}
	records, err := w.recordsOf(c)
	if err != nil {
		return l, false, err
	}
	s, matched, err := w.snapshot(c, then, records, nil)
	if err != nil {
		return l, false, err
	}
	l.Landing, l.replayed = verdict.OfLanding(s), len(s.Replayed) > 0
	if !l.Standing.Passes() {
		vouched, reportMatched, err := w.vouch(c, then, records[record.FileBriefText])
		if err != nil {
			return l, false, err
		}
		if reportMatched || vouched != nil && len(records) == 0 {
			l.Landing, matched = *vouched, reportMatched
		}
	}
	if then.flaw != nil {
		l.Landing = l.Overruled(fmt.Sprintf("the policy that it landed under cannot be read: %v", then.flaw))
	}
	return l, matched, nil
}

// recordsOf lists the loop's records as they landed.
func (w *walk) recordsOf(c candidate) (gitstate.Listing, error) {
	records, dir := gitstate.Listing{}, c.id.Dir(c.root)
	addsBrief := false
	for _, f := range c.diff {
		name, inside := strings.CutPrefix(f.Path, dir+"/")
		if inside && f.NewMode == record.ModeFile && record.IsRecordFile(name) {
			records[name] = f.New
			addsBrief = addsBrief || name == record.FileBriefText && f.Old == ""
		}
	}
	if addsBrief || len(records) == 0 {
		return records, nil
	}
	// The target had some of them already, as it has those of an imported loop that was resumed.
	head, err := w.commit(c.head)
	if err != nil {
		return nil, err
	}
	return w.Repo.Records(head.Tree, dir)
}

// vouch judges a candidate by the forge's report of its merge, or returns nil if the ledger has none.
// brief is the one that landed, if one did.
func (w *walk) vouch(c candidate, then *policy, brief record.ObjectID) (_ *verdict.Landing, matched bool, _ error) {
	report, err := w.forgeReport(c.id)
	if report == nil {
		return nil, false, err
	}
	records, err := w.Repo.Records(report.Tree, "")
	if err != nil {
		return nil, false, err
	}
	if brief != "" {
		records[record.FileBriefText] = brief
	}
	s, matched, err := w.snapshot(c, then, records, &report.Report)
	if err != nil {
		return nil, false, err
	}
	return new(verdict.Vouched(s, &report.Report)), matched, nil
}

// snapshot reads a loop as it landed, and reports whether its change is one that it recorded.
// The report is the one that the records came with, or nil.
func (w *walk) snapshot(
	c candidate, then *policy, records gitstate.Listing, report *record.Report,
) (s *verdict.Snapshot, matched bool, _ error) {
	// Only a rule about what an agent built needs the calls to runners.
	withCalls := then.config.Approval.AsksWhoBuilt()
	files, err := w.Repo.Read(records, func(name string) bool {
		return name != record.FileGraphState && (withCalls || name != record.FileTelemetry) && Decides(records, name)
	})
	if err != nil {
		return nil, false, fmt.Errorf("read the records of %s in %s: %w", c.id.Short(), c.head.Short(), err)
	}
	if !withCalls {
		delete(files, record.FileTelemetry)
	}
	s = &verdict.Snapshot{
		Subject: verdict.LandedLoop, ID: c.id, Graph: record.PRLoop, Config: then.config, Enforced: true,
		Program: "git pdca", Name: c.id.Short(), Bundle: record.ParseBundle(files),
		Change: c.diff.Without(record.ScopeOf(c.root, c.id)),
	}
	s.Binding = record.Binding{Change: s.Change.Digest(), Brief: records[record.FileBriefText]}
	if s.Brief = s.Bundle.Brief; s.Brief == nil && len(files[record.FileBriefText]) > 0 {
		s.Brief, s.BriefErr = intake.Brief(files[record.FileBriefText], s.Binding.Brief)
	}
	if err := w.readSignatures(s, then, c.base); err != nil {
		return nil, false, err
	}
	if err := w.addRefusals(s, c, then, records[record.FileGraphState]); err != nil {
		return nil, false, err
	}
	if err := w.readAuthors(s, c); err != nil {
		return nil, false, err
	}
	if err := w.readAssistants(s, c); err != nil {
		return nil, false, err
	}
	if report != nil {
		s.Attested = report.Attested
	}
	s.AsLanded()
	if s.Target, err = w.targetFor(s.Bundle); err != nil {
		return nil, false, err
	}
	base, err := w.commit(c.base)
	if err != nil {
		return nil, false, err
	}
	if s.Replayed, err = replays.Of(w.ctx, w.Repo, s, base); err != nil {
		return nil, false, err
	}
	if report != nil && s.IsChange(report.Change) {
		// The forge may know an approval's change only by a commit that is gone.
		s.Replayed = append(s.Replayed, report.Replayed...)
		return s, true, nil
	}
	b := s.Bundle
	return s, b.Attempt != nil && s.IsChange(b.Attempt.Change) || b.Summary != nil && s.IsChange(b.Summary.Change), nil
}

// Decides reports whether one of a landed loop's record files goes into its snapshot.
func Decides(records gitstate.Listing, name string) bool {
	if _, rest, archived := record.CutIteration(name); archived {
		return rest == record.FileCarryForward
	}
	// The brief is read as it was taken in.
	return name != record.FileSummaryText && (name != record.FileBriefText || records[record.FileBrief] == "")
}

// targetFor returns the name that a loop's accept must give its target.
func (w *walk) targetFor(b *record.Bundle) (string, error) {
	if w.Incoming || b.Summary == nil || b.Summary.Target == w.Name {
		return w.Name, nil
	}
	name := b.Summary.Target
	if _, known := w.formerNames[name]; !known {
		_, err := w.Repo.FindBranch(name, gitstate.Origin, gitstate.Heads)
		if err != nil && !errors.Is(err, gitstate.ErrNotFound) {
			return "", err
		}
		w.formerNames[name] = err != nil
	}
	if w.formerNames[name] {
		return name, nil
	}
	return w.Name, nil
}
