package verdict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Summary returns the summary of the loop as it stands.
func Summary(s *Snapshot) *record.Summary {
	f := derive(s)
	summary := &record.Summary{
		Binding: s.Binding, Replayed: s.Replayed, Basis: f.basis(s.Binding.Change),
		Loop: s.ID, Target: s.Target, Findings: f.findings, Dropped: f.dropped(), WaivedReviews: f.waivedReviews(),
	}
	for _, role := range s.Config.Reviewers(s.Brief, s.Change) {
		if s.Runner(role) == record.Signoff && f.current.Review(role) == nil && !f.needsNoChange() {
			summary.AtSignoff = append(summary.AtSignoff, role)
		}
	}
	for _, row := range f.current.Gates.Rows {
		if d := f.waiver(row); d != nil && row.Result.Red() {
			summary.Waivers = append(summary.Waivers, record.Waiver{Gate: row.ID, Note: d.Note})
		}
	}
	if d := cmp.Or(f.discontinued(), f.rejection(), f.accept()); d != nil {
		summary.Outcome = &record.Outcome{Token: d.Token, Note: d.Note, Comments: slices.Clone(d.Comments)}
	}
	if summary.Outcome != nil && summary.Outcome.Token == record.TokenAccept {
		accepts := f.accepts()
		for _, d := range accepts[:len(accepts)-1] {
			summary.Outcome.Others = append(summary.Outcome.Others, d.Note)
			summary.Outcome.Comments = append(summary.Outcome.Comments, d.Comments...)
		}
	}
	return summary
}

// basis digests the evidence that a summary reports. Decisions are left out:
// one given on GitHub must not make the summary stale.
func (f *facts) basis(change record.Digest) record.Digest {
	fields := record.NewFields("basis").Add(string(change), string(f.Binding.Brief), f.Target)
	var rows []string
	for _, row := range f.current.Gates.Rows {
		rows = append(rows, string(row.ID), string(row.Result))
	}
	var findings []record.FindingID
	for _, finding := range f.findings {
		findings = append(findings, finding.ID)
	}
	return record.AddList(record.AddList(record.AddList(fields, rows), reviewHashes(f.current)), findings).Digest()
}

// CarryForward returns why the attempt in hand is being archived, and the
// human findings that must outlast it.
func CarryForward(s *Snapshot) (*record.CarryForward, []record.Finding) {
	f := derive(s)
	c := &record.CarryForward{Binding: s.Binding, Iteration: s.Bundle.AttemptNumber(), Token: record.TokenIterateDo}
	c.AssistedBy = record.Assistants(s.Bundle.Assistants(), s.Assistants)
	d := f.pendingRejection()
	if d != nil {
		c.Binding, c.Token, c.Decision, c.By, c.Reason = d.Binding, d.Token, d.Hash(), d.By, d.Reason
		c.Comments = slices.Clone(d.Comments)
		f.addOtherRejections(c, f.pendingRejections()[1:])
	}
	if s.IsContent(c.Binding) {
		c.Gates, c.Findings = f.unwaived(record.Fail), f.open(record.Impl)
		c.HostFault = policy.HostFault(f.policyLoop())
		f.addEvidence(c)
	} else if summary := s.Bundle.Summary; summary != nil && summary.Binding == c.Binding {
		// The fix came first, so only the summary still knows the rejected attempt's findings.
		c.Findings = slices.DeleteFunc(slices.Clone(summary.Findings), func(finding record.Finding) bool {
			cleared := f.clearances[finding.ID].last(func(d decision) bool { return d.Binding == c.Binding })
			return !finding.Open || cleared != nil || finding.Kind != record.Impl
		})
	}
	// Gates and policies raise theirs again. A person who rejected has seen the reviews'.
	deferred := slices.DeleteFunc(f.open(record.Human), func(finding record.Finding) bool {
		wasDeferred := s.Bundle.Deferred != nil &&
			slices.ContainsFunc(
				s.Bundle.Deferred.Findings,
				func(old record.Finding) bool { return old.ID == finding.ID },
			)
		return !wasDeferred && (d != nil || finding.AboutPlan || !strings.HasPrefix(string(finding.Source), "review:"))
	})
	return c, deferred
}

// addOtherRejections lets one archive answer all who sent the same attempt back.
func (f *facts) addOtherRejections(c *record.CarryForward, pending decisions) {
	for _, d := range pending {
		if !f.same(d.Binding, c.Binding) {
			continue
		}
		c.Others = append(c.Others, d.Hash())
		c.Reason = strings.TrimSpace(c.Reason + "\n\n" + asked(d.Decision))
		c.Comments = append(c.Comments, d.Comments...)
		if d.Token == record.TokenIteratePlan {
			c.Token = d.Token
		}
	}
}
