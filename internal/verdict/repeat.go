package verdict

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Repeats reports whether a draft says nothing that its person has not signed
// already. Someone else's word never stands in for theirs.
func Repeats(s *Snapshot, draft *record.Decision) bool {
	f := derive(s)
	own := func(d decision) bool { return !d.attested && d.By == draft.By }
	same := func(d decision) bool {
		saysAsMuch := len(draft.Comments) == 0 || slices.Equal(d.Comments, draft.Comments)
		return own(d) && d.Token == draft.Token && saysAsMuch
	}
	switch {
	case draft.Token == record.TokenAccept:
		withReviews := draft.Is(record.KindSignoff) || slices.Contains(draft.Nodes, NodeHumanApproval)
		return f.yes(question{content: draft.Binding, isYes: same, withReviews: withReviews}) != nil
	case draft.Token == record.TokenDiscontinue:
		return f.decisions.last(same) != nil
	case draft.Token.Iterates():
		return f.pendingRejections().last(func(d decision) bool { return same(d) && d.Reason == draft.Reason }) != nil
	case draft.Is(record.KindClearance):
		f.decisions = f.decisions.all(own)
		f.clearances = f.decisions.byFinding()
		return f.settled(draft)
	}
	return false
}

// settled reports whether all that a clearance names is cleared or waived.
func (f *facts) settled(clearance *record.Decision) bool {
	open := func(finding record.Finding) bool {
		return slices.Contains(clearance.Clears, finding.ID) && f.clearance(finding) == nil
	}
	unwaived := func(row record.GateResult) bool {
		return slices.Contains(clearance.Waives, row.ID) && f.waiver(row) == nil
	}
	owed := func(role record.Role) bool { return len(f.waiversOf(role)) == 0 }
	return !slices.ContainsFunc(f.findings, open) && !slices.ContainsFunc(f.current.Gates.Rows, unwaived) &&
		!slices.ContainsFunc(clearance.WaivesReviews, owed)
}
