package load

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// View is a loop as it stands at one commit: a snapshot, and the verdict on it.
type View struct {
	Loop     *Loop
	Snapshot *verdict.Snapshot
	verdict.Verdict
	// Notes are the verdict's, and then whatever else a person should know.
	Notes []string
	// Records lists the loop's record files, for moving them unread.
	Records gitstate.Listing
	// Fetched has the files of the decisions that only the remote's copy of the branch has.
	Fetched record.Files
	// Reported is the ledger's report of the loop: its merge, or what CI saw last.
	Reported *record.Report

	// Ran holds the gates that this command ran or found cached.
	Ran []gates.Row
	// NeverPassed is set by Recompute.
	NeverPassed []record.NodeID
	// Assignment is set when `next` stops for a manual role.
	Assignment *output.Assignment

	importedSummary []byte
}

// Load reads the loop's snapshot from commits, and gets the verdict on it.
func (l *Loop) Load(ctx context.Context) (*View, error) {
	v := l.newView()
	var err error
	switch l.Subject {
	case verdict.NoLoop:
		err = readNoLoop(l, v.Snapshot)
	case verdict.OpenLoop:
		err = readOpenLoop(ctx, v)
	case verdict.WorkItem:
		err = readItem(ctx, v, slices.Clone)
	case verdict.LandedLoop, verdict.ImportedLoop, verdict.ReportedLoop:
		return l.loadHistory(ctx)
	}
	if err != nil {
		return nil, err
	}
	return v.judged(verdict.Of(v.Snapshot)), nil
}

func (l *Loop) newView() *View {
	p := l.Project
	name, flags := l.address()
	return &View{Loop: l, Snapshot: &verdict.Snapshot{
		Subject:   l.Subject,
		ID:        l.ID,
		Graph:     record.PRLoop,
		Bundle:    &record.Bundle{},
		Config:    p.Config,
		Enforced:  p.Enforced,
		Unpushed:  p.Unpushed,
		Program:   p.Program,
		Name:      name,
		Flags:     flags,
		Elsewhere: l.Elsewhere(),
		Attested:  l.Outside.Attested,
		Target:    l.Target.Name,
		Problems:  l.Problems,
		Remedy:    l.remedy,
	}}
}

// judged completes a view that has been read with its verdict, and its notes.
func (v *View) judged(answer verdict.Verdict) *View {
	l, s := v.Loop, v.Snapshot
	v.Verdict = answer
	v.Notes = slices.Concat(answer.Notes(), v.Notes)
	if published := s.Bundle.Publish; published != nil && l.Pull == nil && !l.Landed() {
		v.Notes = append(v.Notes, describePublish(published, s))
	}
	v.Notes = append(v.Notes, l.Outside.Notes...)
	if v.restsOnLedger() {
		v.Notes = append(
			v.Notes,
			"reported: the approvals given on GitHub are as the ledger has them; check asks GitHub",
		)
	}
	return v
}

// AsMergeable returns a copy of the view that is held where check would hold it: if its loop conflicts
// with its target, or passes only by fetched decisions. So no command calls such a loop ready to merge.
func (v *View) AsMergeable(ctx context.Context) (*View, error) {
	held := *v
	if err := held.WeighTarget(ctx, ""); err != nil {
		return v, err
	}
	held.Verdict = held.UntilPulled(v.Snapshot)
	return &held, nil
}

// restsOnLedger reports whether a work item has approvals that only the ledger vouches for.
func (v *View) restsOnLedger() bool {
	s := v.Snapshot
	return s.Subject == verdict.WorkItem && !v.Loop.Outside.Asked && len(verdict.Refusals(s.Attested)) < len(s.Attested)
}

func describePublish(p *record.Publish, s *verdict.Snapshot) string {
	if p.PR == 0 {
		return "pushed, no PR: open it with " + s.Command("publish")
	}
	return "published as " + p.URL
}

// Graph is the graph that the loop runs on.
func (v *View) Graph() *verdict.Graph { return verdict.GraphOf(v.Snapshot.Graph) }

// Seal names the view's content in a command on the forge.
func (v *View) Seal() record.Seal { return v.Verdict.Seal(v.Snapshot) }

// AcceptedBy returns who accepted a PR loop that passes, or "".
func (v *View) AcceptedBy() string { return v.Verdict.AcceptedBy(v.Snapshot) }

// SentBack reports whether a person has asked for changes to a PR loop's content.
func (v *View) SentBack() bool { return verdict.Rejected(v.Snapshot) }

// Nodes judges every node of the loop on its own.
func (v *View) Nodes() []verdict.NodeVerdict { return verdict.Nodes(v.Snapshot) }

// Recompute gives no credit for a force, and notes each node that never passed.
func (v *View) Recompute() {
	for _, unpassed := range verdict.NeverPassed(v.Snapshot) {
		v.NeverPassed = append(v.NeverPassed, unpassed.Node)
		v.Notes = append(v.Notes, fmt.Sprintf("%s never passed: %s", unpassed.Node, unpassed.Reason))
	}
	v.Verdict = v.Recomputed(v.Snapshot)
}

// AwaitsTicket reports whether settling the loop's ticket would resolve it.
func (v *View) AwaitsTicket() bool {
	return (v.State() == record.Unplanned || v.State() == record.Resolved) && hasOnlyTicket(v.Snapshot.Brief)
}

// hasOnlyTicket reports whether a brief names a ticket, and is otherwise the template.
func hasOnlyTicket(brief *record.Brief) bool {
	_, number := intake.Ticket(brief.Get(record.FieldTicket))
	return verdict.Blank(brief) && number > 0
}

// AwaitedDocument returns the kind of document that the item waits for and does not have, or nil.
// So it is for another tool's document: that tool would take our template for its finished work.
func (v *View) AwaitedDocument() *record.Document {
	if v == nil || v.Snapshot.Item == nil || !v.Snapshot.Item.Folder.IsOwn() || v.Status() != verdict.Waiting {
		return nil
	}
	kind := record.DocumentNamed(verdict.GraphOf(v.Snapshot.Graph).Node(v.Node()).Produces)
	if kind == nil || len(v.Snapshot.Item.Present(kind)) > 0 {
		return nil
	}
	return kind
}

// ApprovedOnForge reports whether a push could dismiss someone's approval.
func (v *View) ApprovedOnForge() bool {
	return slices.ContainsFunc(v.Loop.Outside.Attested, func(d *record.Decision) bool {
		return d.Token == record.TokenAccept && v.Snapshot.IsContent(d.Binding)
	})
}

// RoleBinding returns what a role is bound to for the attempt in hand.
func (v *View) RoleBinding(role record.Role) config.Role {
	s := v.Snapshot
	return s.Config.Binding(role, s.Brief, s.Bundle.AttemptNumber())
}

// Size measures the brief with what is on record.
func (v *View) Size() policy.Size {
	return policy.Measure(v.Snapshot.Current(), v.Loop.Project.Config.Policy.Sizing)
}

// GatesVerdict is the verdict of `gates`: on the rows that ran, not on the loop.
func (v *View) GatesVerdict() verdict.Verdict { return verdict.OfRows(gates.Results(v.Ran)) }

// RequireBrief returns a hold unless the loop's brief is complete.
func (v *View) RequireBrief() error {
	if len(v.Snapshot.Brief.Missing()) > 0 {
		return fault.Heldf("%s has no complete brief; finish %s/%s first",
			v.Loop.ID.Short(), v.Loop.Dir(), record.FileBriefText)
	}
	return nil
}
