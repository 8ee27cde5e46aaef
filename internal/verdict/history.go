package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// imported is the position of another tool's loop: as it was recorded, and
// held, so that nothing can take it for an accept.
func imported(s *Snapshot) position {
	b, g := s.Bundle, GraphOf(record.PRLoop)
	p := position{State: b.Imported.State, Node: NodePlanning, Imported: true}
	like := p.State
	if like == record.IteratePlan {
		like = record.IterateDo
	}
	if i := slices.IndexFunc(g.Nodes, func(n Node) bool { return n.State == like }); i >= 0 {
		p.Node = g.Nodes[i].ID
	}
	if b.Summary != nil {
		p.Findings = b.Summary.Findings
	} else if b.Deferred != nil {
		p.Findings = b.Deferred.Findings
	}
	p.answer = answer{
		Status: Held,
		Reason: fmt.Sprintf("imported from %s; unsigned history gives no merge verdict", b.Imported.Instance),
	}
	switch {
	case len(b.Damaged) > 0:
		p.Reason = "imported, but " + b.Damaged[0].Error()
	case b.Imported.Finished():
	case Successors(b) != "":
		p.Reason += "; it was split into " + Successors(b)
	default:
		p.Assignment, p.Command = "To go on with it, start it here from its brief.", s.Program+" start "+s.ID.Short()
	}
	return p
}

// Successors says what an imported loop was split into, or returns "" if it was not split.
func Successors(b *record.Bundle) string {
	if children := b.Lineage.SplitInto(); len(children) > 0 || b.Brief == nil ||
		b.Brief.NoChange != record.NoChangeSplit {
		return phrase.List(record.ShortNames(children))
	}
	return "loops that it does not name"
}

// fromHistory gives the position of a loop that has no branch. For a landed one, only its landing decides.
func fromHistory(p position, s *Snapshot) position {
	r, landing := s.Report, s.Landing
	switch {
	case s.Subject == ReportedLoop:
		return onlyReported(p, s)
	case landing == nil && r != nil && s.ID.OtherRepo() != "":
		// Its commits are in another repository, so its report is all there is.
		landing = &Landing{Standing: Reported}
		if !r.Accepted {
			landing = &Landing{Standing: Forced, Reason: r.Merge.Reason}
		}
	}
	target := s.Target
	if r != nil {
		target = r.Target
		note := fmt.Sprintf("reported: merged by %s on %s", r.Merge.By, r.Merge.At.Format(time.DateOnly))
		if !r.Accepted {
			note += ", as a force: " + r.Merge.Reason
		}
		p.Notes = []string{note}
	}
	p.State, p.Node = record.Complete, NodeComplete
	p.answer = answer{Status: Pass, Reason: "landed on " + target}
	switch {
	case landing == nil:
		p.Status, p.Reason = Held, "the commits of this clone do not show how it landed; fetch all of "+target
	case landing.RevertedBy != "":
		p.Status, p.Reason = Held, p.Reason+", and was reverted by commit "+landing.RevertedBy.Short()
	case landing.Standing == Forced:
		p.Reason += " without being accepted: " + landing.Reason
	}
	p.Forced = landing != nil && landing.Standing == Forced
	return p
}

// onlyReported holds a loop whose branch this clone lacks: the ledger never makes an unmerged loop pass.
func onlyReported(p position, s *Snapshot) position {
	r := s.Report
	p.State, p.Node, p.Forced = r.State, r.Node, false
	p.answer = answer{Status: Held, Reason: "only the ledger has this loop; " + DescribeReport(r)}
	if r.PR > 0 && r.Event == record.EventOpen {
		p.Command = fmt.Sprintf("%s check --pr %d --pr-repo %s", s.Program, r.PR, r.Repo)
	}
	return p
}

// DescribeReport says in a line what the ledger was told.
func DescribeReport(r *record.Report) string {
	by := "reported"
	if r.Reporter == record.ByAction {
		by = "reported by CI"
	}
	switch r.Event {
	case record.EventClosed:
		return fmt.Sprintf("%s: pull request %d was closed without a merge", by, r.PR)
	case record.EventMerged:
		return fmt.Sprintf("%s: merged into %s", by, r.Target)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %s, %s", by, r.State.Words(), r.Reason), ", ")
}

// InnerLoop says how one of a work item's loops stands, by the ledger's report of it.
func InnerLoop(id record.LoopID, r *record.Report) record.InnerLoop {
	inner := record.InnerLoop{
		ID: id, Standing: record.LoopOpen, Repo: cmp.Or(id.OtherRepo(), r.Repo), PR: r.PR,
		Change: r.Change, Head: r.Head, Reason: r.Reason,
	}
	switch {
	case r.Merge != nil && r.Accepted:
		inner.Standing, inner.Head, inner.Reason = record.LoopMerged, r.Merge.Commit, ""
	case r.Merge != nil:
		inner.Standing, inner.Head = record.LoopForced, r.Merge.Commit
		inner.Reason = "merged by " + r.Merge.By + " without being accepted"
	case r.Event == record.EventClosed:
		inner.Standing, inner.Reason = record.LoopAbandoned, "closed without a merge"
	case r.State == record.Discontinued || r.State == record.Resolved:
		inner.Standing = record.LoopAbandoned
	case r.Accepted:
		inner.Standing = record.LoopAccepted
	}
	return inner
}
