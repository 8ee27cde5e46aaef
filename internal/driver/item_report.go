package driver

import (
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// ownReports returns the ledger's reports of the work item itself, oldest first.
func (l *Loop) ownReports() ([]*ledger.Report, error) {
	book, err := l.Ledger()
	if err != nil {
		return nil, err
	}
	return book.Reports(l.ID)
}

// loadReported takes the decisions given on GitHub from the ledger, unless
// GitHub itself was asked. For a check, the ledger can only refuse.
func (l *Loop) loadReported(s *verdict.Snapshot) error {
	if l.item.asked {
		return nil
	}
	book, err := l.Ledger()
	if err != nil {
		return err
	}
	last, err := book.Standing(l.ID)
	if last != nil {
		s.Attested = slices.DeleteFunc(last.Attested, func(d *record.Decision) bool { return l.item.checking && grants(d) })
	}
	return err
}

// noteItem reports the item to our copy of the ledger, if that does not know it,
// its pull request, or what was decided on GitHub.
func (v *View) noteItem(ctx context.Context, by record.Reporter) error {
	l, s := v.Loop, v.Snapshot
	reports, err := l.ownReports()
	if err != nil {
		return err
	}
	r := record.Report{
		Loop: l.ID, Event: record.EventOpen, Reporter: by, At: now(), Branch: l.Branch.Name, Head: l.Branch.Tip.ID,
		Target: s.Target, Binding: s.Binding, State: v.State, Node: v.Node, Attested: s.Attested,
	}
	if l.item.pull > 0 {
		r.Repo, r.PR = l.item.hub.Repo().String(), l.item.pull
	}
	same := func(a, b *record.Decision) bool { return a.Hash() == b.Hash() }
	if n := len(reports); n > 0 && slices.EqualFunc(reports[n-1].Attested, r.Attested, same) &&
		(r.PR == 0 || slices.ContainsFunc(reports, func(old *ledger.Report) bool { return old.PR == r.PR })) {
		return nil
	}
	return l.note(ctx, r, v.Records)
}
