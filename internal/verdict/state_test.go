package verdict

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/testenv/property"
)

type prCase struct {
	name   string
	loop   prLoop
	state  record.State
	node   record.NodeID
	status Status
}

func prCases() []prCase {
	reviewed := func(e record.Element, v record.Verdict) prLoop {
		return checkedLoop().reviewed(record.Reviewer, record.VerdictRow{Element: e, Verdict: v}).summarised()
	}
	attest := func(token record.Token, at int64) func(*Snapshot) {
		return func(s *Snapshot) {
			d := &record.Decision{
				Kind:    record.KindSignoff,
				Token:   token,
				Loop:    s.ID,
				Target:  s.Target,
				Binding: s.Binding,
				Note:    record.Note{At: time.Unix(at, 0)},
			}
			s.Attested = append(s.Attested, d)
		}
	}
	runner := func() prLoop { return builtLoop().bound(record.Builder, record.Command).attempted() }
	resolved := func(s *Snapshot) { s.Resolved = true }
	return []prCase{
		{"no brief", startedLoop(), record.Unplanned, "planning", Waiting},
		{"settled before any work", startedLoop().with(resolved), record.Resolved, "planning", Held},
		{
			"settled during a new plan",
			readyLoop().decided(record.TokenIteratePlan).archived().with(resolved),
			record.Unplanned,
			"planning",
			Waiting,
		},
		{"no change", startedLoop().briefed(), record.Planned, "implementation", Waiting},
		{
			"no change, with a runner",
			startedLoop().briefed().bound(record.Builder, record.Command),
			record.Planned,
			"implementation",
			Owed,
		},
		{
			"missing prerequisite",
			builtLoop().with(func(s *Snapshot) { s.Brief.DependsOn = []record.LoopID{"a/change"} }),
			record.Planned,
			"implementation",
			Held,
		},
		{
			"needs no change",
			startedLoop().briefed().with(func(s *Snapshot) { s.Brief.NoChange = "duplicate" }),
			record.Checked,
			"reviewer-briefing",
			Owed,
		},
		{
			"outside Commit only",
			readyLoop().with(func(s *Snapshot) { s.Brief.CommitOnly = []string{"b.go"} }),
			record.Built,
			"verification",
			Held,
		},
		{"no rows", builtLoop(), record.Built, "verification", Owed},
		{"rows for another tree", builtLoop().gated(record.Pass).changed("two"), record.Built, "verification", Owed},
		{
			"rows for another gate",
			readyLoop().with(func(s *Snapshot) { s.Gates[0].Digest = "other" }),
			record.Built,
			"verification",
			Owed,
		},
		{"red gate", builtLoop().gated(record.Fail), record.Built, "verification", Held},
		{"no verdict", builtLoop().gated(record.NoVerdict), record.Built, "verification", Failed},
		{"red gate, with a runner", runner().gated(record.Fail), record.IterateDo, "archive", Owed},
		{
			"budget spent",
			runner().gated(record.Fail).with(func(s *Snapshot) { s.Config.Driver.MaxAutoIters = 0 }),
			record.Built,
			"escalated",
			Held,
		},
		{
			"a person's change, with green gates",
			builtLoop().gated(record.Pass),
			record.Checked,
			"reviewer-briefing",
			Owed,
		},
		{
			"attempt not on record before its review",
			builtLoop().gated(record.Pass).bound(record.Reviewer, record.Command),
			record.Built,
			"self-review",
			Owed,
		},
		{
			"attempt taken off the record",
			readyLoop().with(func(s *Snapshot) { s.Bundle.Attempt = nil }),
			record.Checked,
			"reviewer-briefing",
			Owed,
		},
		{"review owed", checkedLoop().bound(record.Reviewer, record.Command), record.Built, "critic-review", Owed},
		{
			"security review owed",
			checkedLoop().bound(record.Security, record.Manual),
			record.Built,
			"security-review",
			Waiting,
		},
		{"no summary", checkedLoop(), record.Checked, "reviewer-briefing", Owed},
		{"ready", readyLoop(), record.AwaitingSignoff, "pr-approval", Waiting},
		{"accepted", readyLoop().decided(record.TokenAccept), record.Complete, "complete", Pass},
		{"accepted on GitHub", readyLoop().with(attest(record.TokenAccept, 5)), record.Complete, "complete", Pass},
		{
			"a request for changes beats an accept",
			readyLoop().with(attest(record.TokenIterateDo, 1)).with(attest(record.TokenAccept, 5)),
			record.IterateDo,
			"archive",
			Owed,
		},
		{
			"forged accept",
			readyLoop().decided(record.TokenAccept, func(d *record.Decision) { d.Signature = forged }),
			record.AwaitingSignoff,
			"pr-approval",
			Waiting,
		},
		{
			"accept for another target",
			readyLoop().decided(record.TokenAccept, func(d *record.Decision) { d.Target = "v1" }),
			record.AwaitingSignoff,
			"pr-approval",
			Waiting,
		},
		{
			"an approval is no accept",
			readyLoop().decided(record.TokenAccept, func(d *record.Decision) { d.Kind = record.KindApproval }),
			record.AwaitingSignoff,
			"pr-approval",
			Waiting,
		},
		{
			"accept over a FAIL",
			reviewed("C3", record.VerdictFail).decided(record.TokenAccept),
			record.AwaitingSignoff,
			"pr-approval",
			Waiting,
		},
		{
			"accept over NEEDS-HUMAN",
			reviewed("T5", record.VerdictNeedsHuman).decided(record.TokenAccept),
			record.AwaitingSignoff,
			"pr-approval",
			Waiting,
		},
		{
			"accept answers the standing finding",
			reviewed("V", record.VerdictNeedsHuman).decided(record.TokenAccept),
			record.Complete,
			"complete",
			Pass,
		},
		{
			"accept of a stub's work",
			readyLoop().with(func(s *Snapshot) { s.Bundle.Attempt.Runner = record.Stub }).decided(record.TokenAccept),
			record.AwaitingSignoff,
			"pr-approval",
			Held,
		},
		{
			"accepted, on a broken branch",
			readyLoop().decided(record.TokenAccept).with(func(s *Snapshot) { s.Problems = []string{"two bases"} }),
			record.AwaitingSignoff,
			"pr-approval",
			Held,
		},
		{"sent back", readyLoop().decided(record.TokenIterateDo), record.IterateDo, "archive", Owed},
		{
			"sent back and archived",
			readyLoop().decided(record.TokenIterateDo).archived(),
			record.Planned,
			"implementation",
			Waiting,
		},
		{"plan sent back", readyLoop().decided(record.TokenIteratePlan), record.IteratePlan, "archive", Owed},
		{
			"discontinued",
			readyLoop().decided(record.TokenDiscontinue).changed("two"),
			record.Discontinued,
			"discontinued",
			Held,
		},
	}
}

func TestPositionOfAPRLoop(t *testing.T) {
	for _, c := range prCases() {
		t.Run(c.name, func(t *testing.T) {
			p := locate(c.loop.Snapshot)
			if p.State != c.state || p.Node != c.node || p.Status != c.status {
				t.Errorf("got %s at %s, %s (%s); want %s at %s, %s", p.State, p.Node, p.Status, p.Reason, c.state,
					c.node, c.status)
			}
			if step := nextStep(
				p,
				c.loop.Snapshot,
			); p.Status != Pass && p.Reason == "" ||
				(p.Status == Owed) != (step.Actor == Driver) {
				t.Errorf("reason %q and step %+v do not fit %s", p.Reason, step, p.Status)
			}
		})
	}
}

// The subtests come from the graph, so a new node or edge fails until a case reaches it.
func TestEveryTransitionOfThePRLoopIsTaken(t *testing.T) {
	var positions []position
	for _, c := range prCases() {
		positions = append(positions, locate(c.loop.Snapshot))
	}
	g := GraphOf(record.PRLoop)
	for _, e := range g.Edges {
		t.Run(string(e.From)+" on "+string(e.On), func(t *testing.T) {
			if !slices.ContainsFunc(positions, func(p position) bool { return slices.Contains(p.Path, e) }) {
				t.Errorf("no case goes to %s this way", e.To)
			}
		})
	}
	for _, n := range g.Nodes {
		t.Run("stop at "+string(n.ID), func(t *testing.T) {
			if !slices.ContainsFunc(positions, func(p position) bool { return p.Node == n.ID && p.State == n.State }) {
				t.Errorf("no case is %s here", n.State)
			}
		})
	}
}

func TestALandedLoopIsForcedUnlessItWasAccepted(t *testing.T) {
	for _, c := range []struct {
		loop   prLoop
		forced bool
	}{{readyLoop().decided(record.TokenAccept), false}, {readyLoop(), true}, {startedLoop(), true}} {
		c.loop.Subject = LandedLoop
		c.loop.Landing = new(OfLanding(c.loop.Snapshot))
		if p := locate(
			c.loop.Snapshot,
		); p.State != record.Complete || p.Forced != c.forced ||
			(Verdict{at: p}).Done() == c.forced {
			t.Errorf("got %s, forced %v; want forced %v", p.State, p.Forced, c.forced)
		}
	}
}

// Whatever is done with the files of real decisions, an accept that a rejection followed stays dead.
func TestNoShuffleOfDecisionsRevivesAnAccept(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		l := readyLoop().decided(record.TokenAccept).
			decided(record.TokenAccept).
			changed("two").
			decided(record.TokenIterateDo).
			archived()
		l.changed("one").gated(record.Pass).attempted().summarised()
		signed := l.Bundle.Decisions
		copies := rapid.SliceOfN(rapid.SampledFrom(signed), 0, 5).Draw(t, "copies")
		l.Bundle.Decisions = rapid.Permutation(slices.Concat(signed, copies)).Draw(t, "order")
		if Of(l.Snapshot).Done() {
			t.Fatal("it is complete")
		}
	})
}

func TestBadGraphsAreRefused(t *testing.T) {
	const good = "name: g\nstart: a\nnodes: [{id: a, state: BUILT, checks: [{check: gates}]}, {id: b, state: COMPLETE}]\nedges: [{from: a, on: pass, to: b}]\n"
	if _, err := compile([]byte(good)); err != nil {
		t.Fatal(err)
	}
	for _, edit := range [][2]string{
		{"start: a", "start: z"}, {"gates", "gatez"}, {"BUILT", "DONE"}, {"id: b", "id: a"}, {"to: b", "to: z"}, {"to: b", "to: a"},
		{"on: pass", "on: other"}, {"name:", "nome:"}, {", checks: [{check: gates}]", ""},
	} {
		if _, err := compile([]byte(strings.Replace(good, edit[0], edit[1], 1))); err == nil {
			t.Errorf("a graph with %q for %q compiles", edit[1], edit[0])
		}
	}
}
