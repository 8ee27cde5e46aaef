package share

import (
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// openReport says where a loop stands, which every report begins with.
func openReport(v *load.View, by record.Reporter) record.Report {
	l, s := v.Loop, v.Snapshot
	return record.Report{
		Loop:     l.ID,
		Event:    record.EventOpen,
		Reporter: by,
		At:       record.Now(),
		Branch:   l.Branch.Name,
		Head:     l.Branch.Tip.ID,
		Target:   s.Target,
		Binding:  s.Binding,
		State:    v.State(),
		Node:     v.Node(),
	}
}

// Describe returns what the ledger is told of a view, whose verdict is on merging it.
func Describe(v *load.View, by record.Reporter) (record.Report, error) {
	l, s := v.Loop, v.Snapshot
	r := openReport(v, by)
	r.Replayed, r.Reason, r.Accepted, r.Attested = s.Replayed, v.Reason(), v.Done(), l.Outside.Attested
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
	if err != nil {
		return r, err
	}
	MarkMerged(&r, record.Note{By: pull.MergedBy.Login, At: pull.MergedAt}, merge, verdict.NeverPassed(s))
	return r, nil
}

// MarkMerged makes r the report of a merge: a force, unless the loop was accepted.
func MarkMerged(r *record.Report, who record.Note, merge gitstate.Commit, neverPassed []record.Unpassed) {
	r.Event, r.Merge = record.EventMerged, &record.Merge{Note: who, Commit: merge.ID}
	if r.Accepted {
		return
	}
	said := strings.TrimSpace(merge.Message)
	r.Merge.Reason = fmt.Sprintf("%s; the merge says %.1000q", r.Reason, said)
	r.Merge.NeverPassed = neverPassed
	if len(r.Merge.NeverPassed) == 0 {
		r.Merge.NeverPassed = []record.Unpassed{{Node: r.Node, Reason: r.Reason}}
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
