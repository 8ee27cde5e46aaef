package share

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Sync reports the loop, with what GitHub says of it, and exchanges the ledger.
// It returns nil for a branch that has no loop.
func Sync(ctx context.Context, l *load.Loop) (*load.View, error) {
	if l.ID == "" {
		return nil, SyncLedger(ctx, l.Project)
	}
	asked, err := hosted.AskIf(ctx, l, hosted.AnyPull)
	if err != nil {
		return nil, err
	}
	v, err := asked.Load(ctx)
	if err == nil {
		err = Send(ctx, v, record.ByCLI)
	}
	l.Project.ForgetLedger()
	if err != nil {
		return nil, err
	}
	return l.Load(ctx)
}

// Send is Report, and then sends the ledger to origin. A loop of another
// repository's work item is reported to that repository too.
func Send(ctx context.Context, v *load.View, by record.Reporter) error {
	if err := Report(ctx, v, by); err != nil {
		return err
	}
	if err := SyncLedger(ctx, v.Loop.Project); err != nil {
		return err
	}
	if !Reportable(v) {
		return nil
	}
	return reportHome(ctx, v, by)
}

// SyncLedger makes our ledger and origin's their union.
func SyncLedger(ctx context.Context, p *load.Project) error {
	url, err := p.Repo.RemoteURL(ctx, gitstate.OriginName)
	if err != nil {
		return err
	}
	if url == "" {
		return fault.Usagef("the ledger is exchanged with the remote %s, and there is none; add it with git remote add",
			gitstate.OriginName)
	}
	return p.WriteLedger(func(book *ledger.Ledger) error { return book.Sync(ctx) })
}

// reportHome reports the loop to the repository of its ticket. A brief can name
// any repository, so only one that the policy lists is written to.
func reportHome(ctx context.Context, v *load.View, by record.Reporter) error {
	l, brief := v.Loop, v.Snapshot.Brief
	home, number := intake.Ticket(brief.Get(record.FieldTicket))
	if number == 0 && l.Pull != nil {
		home, number = intake.ClosedTicket(l.Pull.Body)
	}
	if l.ID == "" ||
		!slices.ContainsFunc(
			l.Project.Config.GitHub.ReportsTo,
			func(repo string) bool { return strings.EqualFold(repo, home) },
		) {
		return nil
	}
	url, err := l.Repo.RemoteURL(ctx, gitstate.OriginName)
	if err != nil {
		return err
	}
	here, err := l.Project.Connector.Locate(url)
	if err != nil {
		return err
	}
	if here.Is(home) {
		return nil
	}
	report, err := Describe(v, by)
	if err != nil {
		return err
	}
	item, name := newloop.WorkItem(brief, l.ID.Item()), path.Base(string(l.ID))
	if l.ID == newloop.PullID(report.PR) {
		item, name = newloop.WorkItem(brief, newloop.IssueID(number)), string(l.ID.Item())
	}
	report.Repo, report.Loop = here.String(), record.LoopID(
		fmt.Sprintf("%s/%s__%s/%s", item, here.Owner, here.Name, name),
	)
	at := strings.LastIndex(url, here.String())
	homeURL := url[:at] + home + url[at+len(here.String()):]
	if err := pushReport(ctx, l.Repo, homeURL, report, v.Records); err != nil {
		return fmt.Errorf("report %s to %s: %w", l.ID.Short(), home, err)
	}
	return nil
}

// pushReport adds a report to the ledger of the repository at url.
func pushReport(
	ctx context.Context, repo *gitstate.Repo, url string, report record.Report, bundle gitstate.Listing,
) error {
	book, err := ledger.OpenAt(repo, url)
	if err != nil {
		return err
	}
	if err := book.Fetch(ctx); err != nil {
		return err
	}
	if _, err := book.Add(ctx, report, bundle); err != nil {
		return err
	}
	return book.Push(ctx)
}
