package driver

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// report returns what the ledger is told of a view, whose verdict is on merging it.
func (v *View) report(by record.Reporter) (record.Report, error) {
	l, s := v.Loop, v.Snapshot
	r := record.Report{
		Loop: l.ID, Event: record.EventOpen, Reporter: by, At: now(), Branch: l.Branch.Name, Head: l.Branch.Tip.ID,
		Target: s.Target, Binding: s.Binding, State: v.State, Node: v.Node, Reason: v.Reason, Accepted: v.Done(), Attested: l.Attested,
	}
	if p := s.Bundle.Publish; p != nil {
		r.Repo, r.PR, r.URL = p.Repo, p.PR, p.URL
	}
	pull := l.Pull
	if pull == nil {
		return r, nil
	}
	r.Repo, r.PR, r.URL, r.Head = pull.Hub.Repo().String(), pull.Number, pull.URL, pull.judged
	if l.ID == "" {
		r.Loop, r.State, r.Node = PullLoop(pull.Number), record.Unplanned, verdict.NodePlanning
	}
	if !pull.Open() {
		r.Event = record.EventClosed
	}
	if !pull.Merged() {
		return r, nil
	}
	merge, err := l.Repo.Commit(pull.MergeCommit)
	v.noteMerge(&r, record.Note{By: pull.MergedBy.Login, At: pull.MergedAt}, merge)
	return r, err
}

// noteMerge makes r the report of a merge: a force, unless the loop was accepted.
func (v *View) noteMerge(r *record.Report, who record.Note, merge gitstate.Commit) {
	r.Event, r.Merge = record.EventMerged, &record.Merge{Note: who, Commit: merge.ID}
	if r.Accepted {
		return
	}
	said := strings.TrimSpace(merge.Message)
	r.Merge.Reason = fmt.Sprintf("%s; the merge says %.1000q", v.Reason, said)
	if v.Snapshot.ID != "" {
		for _, node := range verdict.Recompute(v.Snapshot) {
			if node.Status != verdict.Pass {
				r.Merge.NeverPassed = append(r.Merge.NeverPassed, record.Unpassed{Node: node.Node, Reason: node.Reason})
			}
		}
	}
	if len(r.Merge.NeverPassed) == 0 {
		r.Merge.NeverPassed = []record.Unpassed{{Node: r.Node, Reason: v.Reason}}
	}
}

// reportable says whether the ledger has a place for the view. A change with no
// loop has one only if it was merged although it needed a loop.
func (v *View) reportable() bool {
	if l := v.Loop; l.ID == "" {
		return l.Pull != nil && l.Pull.Merged() && v.Status != verdict.Pass
	}
	return !v.Loop.Landed && !v.Loop.reported && !v.Loop.ID.IsItem()
}

// Note adds a report of the view to our copy of the ledger, if it says anything new.
func (v *View) Note(ctx context.Context, by record.Reporter) error {
	if v.Loop.IsItem() {
		return v.noteItem(ctx, by)
	}
	if !v.reportable() {
		return nil
	}
	report, err := v.report(by)
	if err != nil {
		return err
	}
	return v.Loop.note(ctx, report, v.Records)
}

func (p *Project) note(ctx context.Context, report record.Report, bundle gitstate.Listing) error {
	return p.writeLedger(func(book *ledger.Ledger) error {
		_, err := book.Add(ctx, report, bundle)
		return err
	})
}

// writeLedger gives write a Ledger of its own, so that readers need no lock.
func (p *Project) writeLedger(write func(*ledger.Ledger) error) error {
	defer p.ledger.Store(nil)
	book, err := ledger.Open(p.Repo)
	if err != nil {
		return err
	}
	return write(book)
}

// SyncLedger makes our ledger and origin's their union.
func (p *Project) SyncLedger(ctx context.Context) error {
	if url, err := p.Repo.RemoteURL(ctx, gitstate.OriginName); err != nil || url == "" {
		return cmp.Or(err, fault.Usagef("the ledger is exchanged with the remote %s, and there is none; add it with git remote add", gitstate.OriginName))
	}
	return p.writeLedger(func(book *ledger.Ledger) error { return book.Sync(ctx) })
}

// Share is Note, and then sends the ledger to origin. A loop of another
// repository's work item is reported to that repository too.
func (v *View) Share(ctx context.Context, by record.Reporter) error {
	if err := v.Note(ctx, by); err != nil {
		return err
	}
	if err := v.Loop.SyncLedger(ctx); err != nil || !v.reportable() {
		return err
	}
	return v.reportHome(ctx, by)
}

// reportHome reports the loop to the repository of its ticket. A brief can name
// any repository, so only one that the policy lists is written to.
func (v *View) reportHome(ctx context.Context, by record.Reporter) error {
	l, brief := v.Loop, v.Snapshot.Brief
	home, number := intake.Ticket(brief.Get(record.FieldTicket))
	if number == 0 && l.Pull != nil {
		home, number = intake.ClosedTicket(l.Pull.Body)
	}
	if l.ID == "" || !slices.ContainsFunc(l.Config.GitHub.ReportsTo, func(repo string) bool { return strings.EqualFold(repo, home) }) {
		return nil
	}
	url, err := l.Repo.RemoteURL(ctx, gitstate.OriginName)
	if err != nil {
		return err
	}
	here, err := l.connector.Locate(url)
	if err != nil || here.Is(home) {
		return err
	}
	report, err := v.report(by)
	if err != nil {
		return err
	}
	item, name := workItem(brief, l.ID.Item()), path.Base(string(l.ID))
	if l.ID == PullLoop(report.PR) {
		item, name = workItem(brief, IssueLoop(number)), string(l.ID.Item())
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

// workItem returns the work item that a brief names, or else otherwise.
func workItem(brief *record.Brief, otherwise record.LoopID) record.LoopID {
	if name := strings.Trim(brief.Get(record.FieldWorkItem), "`"); record.IsName(name) {
		return record.LoopID(name)
	}
	return otherwise
}

// Sync reports the loop, with what GitHub says of it, and exchanges the ledger.
// It returns nil for a branch that has no loop.
func (l *Loop) Sync(ctx context.Context) (*View, error) {
	if l.ID == "" {
		return nil, l.SyncLedger(ctx)
	}
	asked, err := l.askGitHub(ctx, anyPull)
	if err != nil {
		return nil, err
	}
	v, err := asked.Load(ctx)
	if err == nil {
		err = v.Share(ctx, record.ByCLI)
	}
	if l.ledger.Store(nil); err != nil {
		return nil, err
	}
	return l.Load(ctx)
}

// NoteMerges reports the loops that a local merge has just put on the default
// branch, whose tip was before, and returns the reports. It uses no network,
// and leaves alone the loops that a pull brought.
func (p *Project) NoteMerges(ctx context.Context, before record.ObjectID) ([]record.Report, error) {
	if p.Head.Name != p.Default.Name {
		return nil, nil
	}
	was := gitstate.Branch{Name: p.Default.Name}
	var err error
	if was.Tip, err = p.Repo.Commit(before); err != nil {
		return nil, err
	}
	// A change cannot choose the judge of its own merge.
	then, err := p.reopen(p.Head, was, was)
	if err != nil {
		return nil, err
	}
	views, err := then.Landings(ctx, before, p.Head.Tip.ID)
	if err != nil || len(views) == 0 {
		return nil, err
	}
	by, err := p.Repo.Identity(ctx)
	if err != nil {
		return nil, err
	}
	var reports []record.Report
	for _, v := range slices.DeleteFunc(views, func(v *View) bool { return !v.reportable() }) {
		report, err := v.report(record.ByCLI)
		if err != nil {
			return nil, err
		}
		v.noteMerge(&report, record.Note{By: by, At: report.At}, p.Head.Tip)
		if err := p.note(ctx, report, v.Records); err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// reopen returns the project as it is with another head, base and policy.
func (p *Project) reopen(head, base, policy gitstate.Branch) (*Project, error) {
	return openOn(p.Repo, Options{Program: p.program, Progress: p.progress, Connector: p.connector}, head, base, policy)
}

func openOn(repo *gitstate.Repo, opts Options, head, base, policy gitstate.Branch) (*Project, error) {
	opts.Head, opts.Default, opts.Base = &head, &policy, ""
	p, err := Open(repo, opts)
	if err != nil {
		return nil, err
	}
	p.Base = base
	return p, nil
}
