package driver

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// loadInnerLoops finds the item's PR loops in its tree, on the target and in the ledger.
func (l *Loop) loadInnerLoops(ctx context.Context, s *verdict.Snapshot) error {
	item := s.Item
	ledger, err := l.Ledger()
	if err != nil {
		return err
	}
	reported, err := ledger.Loops(l.ID)
	if err != nil {
		return err
	}
	if len(reported) > 0 {
		item.Ledger = ledger.Commits()
	}
	// Another repository that knows only the ticket reports under the ticket's name.
	if repo, number := intake.Ticket(s.Brief.Get(record.FieldTicket)); repo == "" && number > 0 && IssueLoop(number) != l.ID {
		byTicket, err := ledger.Loops(IssueLoop(number))
		if err != nil {
			return err
		}
		reported = append(slices.DeleteFunc(byTicket, func(id record.LoopID) bool { return id.OtherRepo() == "" }), reported...)
	}
	loops := map[record.LoopID]record.InnerLoop{}
	for _, id := range slices.DeleteFunc(reported, record.LoopID.IsItem) {
		report, err := l.standing(id)
		if err != nil {
			return err
		} else if report != nil {
			id = l.ID + id[len(id.Item()):]
			loops[id] = innerLoop(id, &report.Report)
		}
	}
	landed, err := l.loopsBelow(l.Target.Tip.Tree)
	if err != nil {
		return err
	}
	for _, id := range landed {
		inner := loops[id]
		// A report of the merge saw the content that was merged, which the bundle cannot know.
		if inner.Standing != record.LoopMerged && inner.Standing != record.LoopForced {
			on := l.landedLoop(id)
			on.Target = l.Target
			v, err := on.Load(ctx)
			if err != nil {
				return err
			}
			inner.ID, inner.Standing, inner.Change, inner.Reason = id, record.LoopMerged, v.Snapshot.Binding.Change, ""
			if v.Forced {
				inner.Standing, inner.Reason = record.LoopForced, v.Reason
			}
		}
		inner.Head = ""
		loops[id] = inner
	}
	carried, err := l.loopsBelow(l.Branch.Tip.Tree)
	for _, id := range carried {
		if _, known := loops[id]; !known {
			loops[id] = record.InnerLoop{ID: id, Standing: record.LoopOpen, Reason: "it has not landed, and nothing has reported it"}
		}
	}
	item.Loops = slices.SortedFunc(maps.Values(loops), func(a, b record.InnerLoop) int { return cmp.Compare(a.ID, b.ID) })
	return err
}

// loopsBelow lists the item's PR loops that have started in a tree.
func (l *Loop) loopsBelow(tree record.ObjectID) ([]record.LoopID, error) {
	var ids []record.LoopID
	dir := l.Dir() + "/" + record.LoopsDir
	err := l.Repo.Walk(tree, dir, func(name string, _ gitstate.Entry) bool {
		if id, ok := record.LoopAt(l.Root(), dir+"/"+name); ok {
			ids = append(ids, id)
		}
		first, _, _ := strings.Cut(name, "/")
		return first == name || strings.Contains(first, "__") && strings.Count(name, "/") == 1
	})
	return ids, err
}

func innerLoop(id record.LoopID, r *record.Report) record.InnerLoop {
	inner := record.InnerLoop{ID: id, Standing: record.LoopOpen, Repo: cmp.Or(id.OtherRepo(), r.Repo), PR: r.PR, Change: r.Change, Head: r.Head, Reason: r.Reason}
	switch {
	case r.Merge != nil && r.Accepted:
		inner.Standing, inner.Head, inner.Reason = record.LoopMerged, r.Merge.Commit, ""
	case r.Merge != nil:
		inner.Standing, inner.Head, inner.Reason = record.LoopForced, r.Merge.Commit, "merged by "+r.Merge.By+" without being accepted"
	case r.Event == record.EventClosed:
		inner.Standing, inner.Reason = record.LoopAbandoned, "closed without a merge"
	case r.State == record.Discontinued || r.State == record.Resolved:
		inner.Standing = record.LoopAbandoned
	case r.Accepted:
		inner.Standing = record.LoopAccepted
	}
	return inner
}
