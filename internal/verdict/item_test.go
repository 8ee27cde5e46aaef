package verdict

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/testenv/property"
)

// workItem builds the snapshot of a work item, a node at a time.
type workItem struct{ *Snapshot }

func startedItem() workItem {
	s := startedLoop().briefed().Snapshot
	s.Subject, s.ID, s.Graph = WorkItem, "login", record.WorkItemLoop
	s.Item = &Item{
		Documents: map[string]Document{},
		Ledger:    []record.ObjectID{"ledger"},
		Loops:     []record.InnerLoop{{ID: "login/a", Standing: record.LoopOpen}},
	}
	s.Config.Roles = map[record.Role]config.Role{
		record.Reviewer: {Runner: record.Manual},
		record.Security: {Runner: record.Manual},
	}
	return workItem{s}.rebound()
}

func (w workItem) rebound() workItem {
	w.Binding.Change, w.Tree = w.Item.Content(w.ID), w.Item.Code(w.ID)
	return w
}

func (w workItem) decide(d *record.Decision) {
	d.After = record.OrderOf(w.Bundle.Decisions).Latest()
	w.Bundle.Decisions, w.Signatures = append(w.Bundle.Decisions, d), append(w.Signatures, Signature{Valid: true})
}

// finish does the work of one node.
func (w workItem) finish(id record.NodeID) {
	n, loop := GraphOf(w.Graph).Node(id), prLoop(w)
	d := Draft(record.KindApproval, w.Snapshot)
	d.Binding = Approves(w.Snapshot, id)
	switch {
	case id == "phase-selection":
		d.Kind, d.Choice = record.KindSelect, Selection{Optional: []record.NodeID{NodeBrainstorming}}.Choice()
		w.decide(d)
	case n.Asks():
		d.Token, d.Nodes = record.TokenAccept, []record.NodeID{id}
		w.decide(d)
	case n.Produces != "":
		o := &record.Outline{Tasks: []record.Task{{Done: true}}}
		for _, h := range record.DocumentNamed(n.Produces).Headings {
			o.Sections = append(o.Sections, record.Section{Words: h.Spellings[0], Level: 2, Filled: true})
		}
		w.Item.Documents[n.Produces] = Document{Blob: "written", Outline: o}
	case id == NodeImplementation:
		w.Item.Loops[0].Standing = record.LoopAccepted
	case id == "verification":
		loop.gated(record.Pass)
	case id == NodeSelfReview:
		loop.attempted().Bundle.Attempt.Notes = "Checked."
	case id == "critic-review":
		loop.reviewed(record.Reviewer)
	case id == "security-review":
		loop.reviewed(record.Security)
	case id == "evidence":
		w.Item.Evidence = record.Change{{Path: "evidence/a.txt", New: "a"}}
	default:
		loop.summarised()
	}
	w.rebound()
}

func itemAt(stop record.NodeID) workItem {
	w := startedItem()
	for _, n := range GraphOf(w.Graph).Nodes {
		if n.ID == stop {
			break
		}
		w.finish(n.ID)
	}
	return w
}

// The subtests come from the graph, so a new node or edge fails until the fixture can take it.
func TestEveryTransitionOfTheWorkItemIsTaken(t *testing.T) {
	g := GraphOf(record.WorkItemLoop)
	for _, e := range g.Edges {
		t.Run(string(e.From)+" on "+string(e.On), func(t *testing.T) {
			w := itemAt(e.From)
			if p := locate(
				w.Snapshot,
			); p.Node != e.From || p.Status == Pass || p.Reason == "" ||
				p.State != g.Node(e.From).State {
				t.Fatalf("before its work, it is %s at %s: %s", p.State, p.Node, p.Reason)
			}
			switch e.On {
			case onPass:
				w.finish(e.From)
			case onDiscontinued:
				prLoop(w).decided(record.TokenDiscontinue)
			case onBudgetSpent:
				w.Config.Roles[record.Writer] = config.Role{Runner: record.Command}
				w.Bundle.Telemetry = &record.Telemetry{
					Calls: slices.Repeat([]record.Call{{Role: record.Writer, Ending: record.Answered}}, 100),
				}
			default:
			}
			if p := locate(w.Snapshot); p.Node != e.To || (Verdict{at: p}).Done() != (e.To == NodeComplete) {
				t.Errorf("it went to %s: %s", p.Node, p.Reason)
			}
		})
	}
}

func TestARequiredNodeIgnoresASkipOnRecord(t *testing.T) {
	for _, n := range GraphOf(record.WorkItemLoop).Nodes {
		if len(n.Checks) == 0 {
			continue
		}
		w := itemAt(n.ID)
		w.decide(&record.Decision{Kind: record.KindSkip, Loop: w.ID, Nodes: []record.NodeID{n.ID}})
		if moved := locate(w.Snapshot).Node != n.ID; moved != n.Skippable {
			t.Errorf("a skip of %s moves the item: %v", n.ID, moved)
		}
	}
}

func TestAForceNeverPassesACheck(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		g := GraphOf(record.WorkItemLoop)
		ids := slices.DeleteFunc(g.NodeIDs(), func(id record.NodeID) bool { return !g.OnTheWay(id) })
		undone := rapid.SampledFrom(ids[:len(ids)-1]).Draw(t, "undone")
		to := rapid.SampledFrom(ids[g.index(undone)+1:]).Draw(t, "to")
		w := itemAt(undone)
		force := Draft(record.KindForce, w.Snapshot)
		force.Nodes = []record.NodeID{to}
		w.decide(force)
		for _, id := range ids[g.index(undone)+1 : len(ids)-1] {
			w.finish(id)
		}
		p := locate(w.Snapshot)
		if p.Status == Pass || p.State == record.Complete || !p.Forced || g.Before(p.Node, to) ||
			mergeable(p, w.Snapshot).Status == Pass ||
			Settled(w.Snapshot) {
			t.Fatalf("it is %s at %s, %s: %s", p.State, p.Node, p.Status, p.Reason)
		}
	})
}

func TestAnyChangeVoidsTheFinalApproval(t *testing.T) {
	edits := map[string]func(workItem){
		"a loop's change": func(w workItem) { w.Item.Loops[0].Change = "other" },
		"another loop": func(w workItem) {
			w.Item.Loops = append(w.Item.Loops, record.InnerLoop{ID: "login/b", Standing: record.LoopMerged})
		},
		"the evidence": func(w workItem) { w.Item.Evidence[0].New = "b" },
		"the brief":    func(w workItem) { w.Binding.Brief = "other" },
		"a review":     func(w workItem) { w.Bundle.Reviews[0].By = "another" },
		"the target":   func(w workItem) { w.Target = "v1" },
		"a signature":  func(w workItem) { w.Signatures[3] = Signature{Flaw: forged} },
	}
	for name := range itemAt(NodeComplete).Item.Documents {
		edits[name] = func(w workItem) {
			w.Item.Documents[name] = Document{Blob: "edited", Outline: w.Item.Documents[name].Outline}
		}
	}
	for name, edit := range edits {
		w := itemAt(NodeComplete)
		if !Settled(w.Snapshot) {
			t.Fatal("it is not settled")
		}
		edit(w)
		if w.rebound(); Of(w.Snapshot).Done() || Settled(w.Snapshot) {
			t.Errorf("it is still complete after a change of %s", name)
		}
	}
}
