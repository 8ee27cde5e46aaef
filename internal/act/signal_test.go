package act

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func loopsThatSaw(texts ...string) (bundles []map[string]record.Record) {
	for _, text := range texts {
		bundles = append(bundles, map[string]record.Record{"iteration-v1/carry-forward.json": rejected(text)})
	}
	return bundles
}

func TestSignalsAreTitledByWhatIsShared(t *testing.T) {
	for name, c := range map[string]struct{ texts, want []string }{
		"long texts with one subject": {
			[]string{
				"T4 Contribution — Confirm prior art in closed pull requests, as the sandbox has no network",
				"T4 — T4 Contribution — Closed pull requests were never searched for prior-art on the parser",
				"Somebody must look for prior art among closed pull requests before this ships to customers",
				"C3 Change — The parser drops a trailing comma",
			},
			[]string{"3 prior art in closed pull requests, …"},
		},
		"labels alone":    {[]string{"C1 Spec", "C1 Spec", "C1 — C1 Spec", "C1 — C1 Spec"}, nil},
		"one shared word": {[]string{"Missing test", "Missing licence"}, nil},
		"another script":  {[]string{"缺少测试", "缺少测试"}, []string{"2 缺少测试"}},
	} {
		var got []string
		for _, s := range historyOf(t, nil, loopsThatSaw(c.texts...)...).Report(time.Time{}).Signals {
			got = append(got, fmt.Sprintf("%d %s", s.Loops, s.Text))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAPolicyIsNotTitledByOneSighting(t *testing.T) {
	s := Signal{ID: "policy:tools", Kind: Policy, Latest: []Sighting{
		{Loop: "a", Text: "The builder lacks docker"}, {Loop: "a", Text: "The builder lacks docker"},
		{Loop: "b", Text: "The builder lacks java"},
	}}
	s.explain(nil)
	if want := "Policy tools: The builder lacks …"; s.Text != want {
		t.Errorf("got %q, want %q", s.Text, want)
	}
}

func TestAGateHasARateAndACause(t *testing.T) {
	var bundles []map[string]record.Record
	for _, row := range []record.GateResult{
		{Result: record.Fail, Evidence: "no compiler"},
		{Result: record.Fail, Evidence: "3 of 40 tests failed"},
		{Result: record.Fail, Evidence: "1 of 40 tests failed"},
		{Result: record.Pass},
		{Result: record.Blocked},
	} {
		row.ID = "test"
		gates := &record.Gates{Rows: []record.GateResult{row}}
		bundles = append(bundles, map[string]record.Record{record.FileGates: gates})
	}
	s := historyOf(t, nil, bundles...).Report(time.Time{}).Signals[0]
	if s.Runs != 4 || s.Rate != 0.75 || *s.Cause != (Cause{"… of 40 tests failed", 2}) {
		t.Errorf("%+v, %+v", s, s.Cause)
	}
}

func TestTheLatestSightingsDiffer(t *testing.T) {
	a, b := Sighting{Loop: "one", Text: "a"}, Sighting{Loop: "one", Text: "b"}
	if got := Tally([]Sighting{a, b, a, a}); !slices.Equal(got, []Repeated{{b, 1}, {a, 3}}) {
		t.Errorf("got %v", got)
	}
	a.Signal, b.Signal = "gate-fail:test", "gate-fail:test"
	h := &History{loops: []*loopFacts{{ID: "one", Sightings: []Sighting{b, a, a, a}}}}
	if s := h.Report(time.Time{}).Signals[0]; s.Sightings != 4 || !slices.Equal(s.Latest, []Sighting{b, a}) {
		t.Errorf("got %+v", s)
	}
}

func TestEarlierIDsStillLeadToTheirSignal(t *testing.T) {
	const first, second = "The lock is taken twice", "A lock is needlessly taken twice"
	change := func(id record.SignalID) *record.ActEntry {
		return &record.ActEntry{Kind: record.ActChange, At: epoch, Signal: id, Example: first, Change: "x"}
	}
	h := historyOf(t, []*record.ActEntry{change("finding:a"), change("finding:b")}, loopsThatSaw(first, second)...)
	for _, id := range []record.SignalID{"finding:a", "finding:b", idOf(second)} {
		s, err := h.Signal(id)
		if err != nil {
			t.Fatal(err)
		}
		if s.ID != "finding:a" || s.Loops != 2 {
			t.Errorf("%s leads to %+v", id, s)
		}
	}
	for _, e := range h.effects() {
		if e.Since.Seen != 2 {
			t.Errorf("%+v", e)
		}
	}
}
