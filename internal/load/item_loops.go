package load

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// readInnerLoops finds the item's PR loops in its tree, on the target and in the ledger.
func readInnerLoops(ctx context.Context, l *Loop, s *verdict.Snapshot) error {
	loops, err := reportedLoops(l, s)
	if err != nil {
		return err
	}
	if err := addLandedLoops(ctx, l, loops); err != nil {
		return err
	}
	carried, err := loopsBelow(l, l.Branch.Tip.Tree)
	if err != nil {
		return err
	}
	const unreported = "it has not landed, and nothing has reported it"
	for _, id := range carried {
		if _, known := loops[id]; !known {
			loops[id] = record.InnerLoop{ID: id, Standing: record.LoopOpen, Reason: unreported}
		}
	}
	byID := func(a, b record.InnerLoop) int { return cmp.Compare(a.ID, b.ID) }
	s.Item.Loops = slices.SortedFunc(maps.Values(loops), byID)
	return nil
}

// reportedLoops returns the item's PR loops as the ledger has them, and notes in s which ledger that was.
func reportedLoops(l *Loop, s *verdict.Snapshot) (map[record.LoopID]record.InnerLoop, error) {
	ledger, err := l.Project.Ledger()
	if err != nil {
		return nil, err
	}
	reported, err := ledger.Loops(l.ID)
	if err != nil {
		return nil, err
	}
	if len(reported) > 0 {
		s.Item.Ledger = ledger.Commits()
	}
	// Another repository that knows only the ticket reports under the ticket's name.
	repo, number := intake.Ticket(s.Brief.Get(record.FieldTicket))
	if repo == "" && number > 0 && newloop.IssueID(number) != l.ID {
		byTicket, err := ledger.Loops(newloop.IssueID(number))
		if err != nil {
			return nil, err
		}
		byTicket = slices.DeleteFunc(byTicket, func(id record.LoopID) bool { return id.OtherRepo() == "" })
		reported = append(byTicket, reported...)
	}
	loops := map[record.LoopID]record.InnerLoop{}
	for _, id := range slices.DeleteFunc(reported, record.LoopID.IsItem) {
		report, err := l.Project.Standing(id)
		if err != nil {
			return nil, err
		}
		if report != nil {
			id = l.ID + id[len(id.Item()):]
			loops[id] = verdict.InnerLoop(id, &report.Report)
		}
	}
	return loops, nil
}

// addLandedLoops judges by the commits each of the item's PR loops that is on the target, or reported as merged.
// Only for a loop of another repository is the ledger's word all there is.
func addLandedLoops(ctx context.Context, l *Loop, loops map[record.LoopID]record.InnerLoop) error {
	landed, err := loopsBelow(l, l.Target.Tip.Tree)
	if err != nil {
		return err
	}
	recorded := len(landed)
	for id, inner := range loops {
		merged := inner.Standing == record.LoopMerged || inner.Standing == record.LoopForced
		if merged && id.OtherRepo() == "" && !slices.Contains(landed, id) {
			landed = append(landed, id)
		}
	}
	for i, id := range landed {
		on := l.Project.LandedLoop(id)
		on.Target, on.listed = l.Target, l.outlines != nil
		v, err := on.Load(ctx)
		if err != nil {
			return err
		}
		inner := loops[id]
		inner.ID, inner.Standing, inner.Change, inner.Reason = id, record.LoopMerged, v.Snapshot.Binding.Change, ""
		switch {
		case v.Forced():
			inner.Standing, inner.Reason = record.LoopForced, v.Reason()
		case !v.Done():
			inner.Standing, inner.Reason = record.LoopOpen, v.Reason()
		}
		if i < recorded {
			inner.Head = ""
		}
		loops[id] = inner
	}
	return nil
}

// loopsBelow lists the item's PR loops that have started in a tree.
func loopsBelow(l *Loop, tree record.ObjectID) ([]record.LoopID, error) {
	var ids []record.LoopID
	dir := l.Dir() + "/" + record.LoopsDir
	err := l.Repo.Walk(tree, dir, func(name string, _ gitstate.Entry) bool {
		if id, ok := record.LoopAt(l.Project.Root(), dir+"/"+name); ok {
			ids = append(ids, id)
		}
		first, _, _ := strings.Cut(name, "/")
		return first == name || strings.Contains(first, "__") && strings.Count(name, "/") == 1
	})
	return ids, err
}
