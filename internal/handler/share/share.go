// Package share reports loops to the ledger, and exchanges that with origin.
package share

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Describe returns what the ledger is told of a view, whose verdict is on merging it.
func Describe(v *load.View, by record.Reporter) (record.Report, error) {
	l, s := v.Loop, v.Snapshot
	r := record.Report{
		Loop: l.ID, Event: record.EventOpen, Reporter: by, At: record.Now(), Branch: l.Branch.Name, Head: l.Branch.Tip.ID,
		Target: s.Target, Binding: s.Binding, State: v.State(), Node: v.Node(), Reason: v.Reason(), Accepted: v.Done(), Attested: l.Outside.Attested,
	}
	if p := s.Bundle.Publish; p != nil {
		r.Repo, r.PR, r.URL = p.Repo, p.PR, p.URL
	}
	pull := l.Pull
	if pull == nil {
		return r, nil
	}
	r.Repo, r.PR, r.URL, r.Head = pull.Forge.Repo().String(), pull.Number, pull.URL, pull.Judged
	if l.ID == "" {
		r.Loop, r.State, r.Node = newloop.PullID(pull.Number), record.Unplanned, verdict.NodePlanning
	}
	if !pull.Open() {
		r.Event = record.EventClosed
	}
	if !pull.Merged() {
		return r, nil
	}
	merge, err := l.Repo.Commit(pull.MergeCommit)
	MarkMerged(v, &r, record.Note{By: pull.MergedBy.Login, At: pull.MergedAt}, merge)
	return r, err
}

// MarkMerged makes r the report of a merge: a force, unless the loop was accepted.
func MarkMerged(v *load.View, r *record.Report, who record.Note, merge gitstate.Commit) {
	r.Event, r.Merge = record.EventMerged, &record.Merge{Note: who, Commit: merge.ID}
	if r.Accepted {
		return
	}
	said := strings.TrimSpace(merge.Message)
	r.Merge.Reason = fmt.Sprintf("%s; the merge says %.1000q", v.Reason(), said)
	r.Merge.NeverPassed = verdict.NeverPassed(v.Snapshot)
	if len(r.Merge.NeverPassed) == 0 {
		r.Merge.NeverPassed = []record.Unpassed{{Node: r.Node, Reason: v.Reason()}}
	}
}

// Reportable says whether the ledger has a place for the view. A change with no
// loop has one only if it was merged although it needed a loop.
func Reportable(v *load.View) bool {
	if l := v.Loop; l.ID == "" {
		return l.Pull != nil && l.Pull.Merged() && v.Status() != verdict.Pass
	}
	return v.Loop.Subject == verdict.OpenLoop
}

// Report adds a report of the view to our copy of the ledger, if it says anything new.
func Report(ctx context.Context, v *load.View, by record.Reporter) error {
	if v.Loop.Subject == verdict.WorkItem {
		return ReportItem(ctx, v, by)
	}
	if !Reportable(v) {
		return nil
	}
	report, err := Describe(v, by)
	if err != nil {
		return err
	}
	return Add(ctx, v.Loop.Project, report, v.Records)
}

// Add puts a report, with the records that it is about, in our copy of the ledger.
func Add(ctx context.Context, p *load.Project, report record.Report, bundle gitstate.Listing) error {
	return p.WriteLedger(func(book *ledger.Ledger) error {
		_, err := book.Add(ctx, report, bundle)
		return err
	})
}

// SyncLedger makes our ledger and origin's their union.
func SyncLedger(ctx context.Context, p *load.Project) error {
	if url, err := p.Repo.RemoteURL(ctx, gitstate.OriginName); err != nil || url == "" {
		return cmp.Or(err, fault.Usagef("the ledger is exchanged with the remote %s, and there is none; add it with git remote add", gitstate.OriginName))
	}
	return p.WriteLedger(func(book *ledger.Ledger) error { return book.Sync(ctx) })
}

// Send is Note, and then sends the ledger to origin. A loop of another
// repository's work item is reported to that repository too.
func Send(ctx context.Context, v *load.View, by record.Reporter) error {
	if err := Report(ctx, v, by); err != nil {
		return err
	}
	if err := SyncLedger(ctx, v.Loop.Project); err != nil || !Reportable(v) {
		return err
	}
	return reportHome(ctx, v, by)
}

// reportHome reports the loop to the repository of its ticket. A brief can name
// any repository, so only one that the policy lists is written to.
func reportHome(ctx context.Context, v *load.View, by record.Reporter) error {
	l, brief := v.Loop, v.Snapshot.Brief
	home, number := intake.Ticket(brief.Get(record.FieldTicket))
	if number == 0 && l.Pull != nil {
		home, number = intake.ClosedTicket(l.Pull.Body)
	}
	if l.ID == "" || !slices.ContainsFunc(l.Project.Config.GitHub.ReportsTo, func(repo string) bool { return strings.EqualFold(repo, home) }) {
		return nil
	}
	url, err := l.Repo.RemoteURL(ctx, gitstate.OriginName)
	if err != nil {
		return err
	}
	here, err := l.Project.Connector.Locate(url)
	if err != nil || here.Is(home) {
		return err
	}
	report, err := Describe(v, by)
	if err != nil {
		return err
	}
	item, name := newloop.WorkItem(brief, l.ID.Item()), path.Base(string(l.ID))
	if l.ID == newloop.PullID(report.PR) {
		item, name = newloop.WorkItem(brief, newloop.IssueID(number)), string(l.ID.Item())
	}
	report.Repo, report.Loop = here.String(), record.LoopID(fmt.Sprintf("%s/%s__%s/%s", item, here.Owner, here.Name, name))
	at := strings.LastIndex(url, here.String())
	book, err := ledger.OpenAt(l.Repo, url[:at]+home+url[at+len(here.String()):])
	if err == nil {
		err = book.Fetch(ctx)
	}
	if err == nil {
		_, err = book.Add(ctx, report, v.Records)
	}
	if err == nil {
		err = book.Push(ctx)
	}
	if err != nil {
		return fmt.Errorf("report %s to %s: %w", l.ID, home, err)
	}
	return nil
}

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

// NoteTicket returns a loop that has no work, as it stands with what the tracker
// says of its ticket. A change in that goes into the ledger, where later commands find it.
func NoteTicket(ctx context.Context, before *load.View, ticket *forge.Issue) (*load.View, error) {
	before.Loop.Outside.Ticket = ticket
	v, err := before.Loop.Load(ctx)
	if err != nil {
		return before, err
	}
	if v.State() == before.State() {
		return v, nil
	}
	return v, Report(ctx, v, record.ByCLI)
}
