package share

import (
	"context"
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// ReportItem reports the item to our copy of the ledger, if that does not know it,
// its pull request, or what was decided on GitHub.
func ReportItem(ctx context.Context, v *load.View, by record.Reporter) error {
	l, s := v.Loop, v.Snapshot
	reports, err := l.OwnReports()
	if err != nil {
		return err
	}
	r := openReport(v, by)
	r.Attested = s.Attested
	if l.Outside.PR > 0 {
		r.Repo, r.PR = l.Outside.Repo, l.Outside.PR
	}
	same := func(a, b *record.Decision) bool { return a.Hash() == b.Hash() }
	if n := len(reports); n > 0 && slices.EqualFunc(reports[n-1].Attested, r.Attested, same) &&
		(r.PR == 0 || slices.ContainsFunc(reports, func(old *ledger.Report) bool { return old.PR == r.PR })) {
		return nil
	}
	return Add(ctx, l.Project, r, v.Records)
}

// CatchUp tells our copy of the ledger what was decided on the forge about a work
// item, and of its loops on this clone's own branches: one that was never pushed is
// waited for all the same. It begins no ledger, since one may lie unfetched.
func CatchUp(ctx context.Context, t *drive.Txn) error {
	l := t.Loop
	if err := hosted.AttestItem(ctx, l); err != nil {
		return err
	}
	if l.Outside.Asked {
		if err := t.Reload(ctx); err != nil {
			return err
		}
	}
	if l.Detached || len(t.View.Snapshot.Item.Ledger) == 0 {
		return nil
	}
	if l.Outside.Asked {
		if err := ReportItem(ctx, t.View, record.ByCLI); err != nil {
			return err
		}
	}
	var errs []error
	err := l.Project.EachOpen(ctx, func(_ load.OpenBranch, inner *load.View, unreadable error) {
		// A branch that cannot be read says so in its own status.
		if unreadable == nil && inner.Loop.Subject == verdict.OpenLoop && inner.Loop.ID.Item() == l.ID {
			errs = append(errs, reportIfNews(ctx, inner))
		}
	})
	if err := errors.Join(append(errs, err)...); err != nil {
		return err
	}
	return t.Reload(ctx)
}

// reportIfNews reports an open loop, unless the ledger knows more than we do:
// what the forge said of its content, or that its pull request has ended.
func reportIfNews(ctx context.Context, v *load.View) error {
	branch := v.Loop.Branch
	last, err := v.Loop.Project.Standing(v.Loop.ID)
	if err != nil {
		return err
	}
	if last != nil {
		moved := branch.IsLocal() && last.Event == record.EventOpen && last.Head != branch.Tip.ID
		ours := last.PR == 0 || last.Binding == v.Snapshot.Binding && !last.Accepted
		if !moved || !ours {
			return nil
		}
	}
	return Report(ctx, v, record.ByCLI)
}
