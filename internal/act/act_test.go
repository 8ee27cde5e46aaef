package act

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/testenv/property"
)

var epoch = time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)

// historyOf reads bundles as Load does. The ith began and landed on day i.
func historyOf(t *testing.T, log []*record.ActEntry, bundles ...map[string]record.Record) *History {
	t.Helper()
	h, known := &History{log: log}, map[record.LoopID]*loopFacts{}
	for i, records := range bundles {
		id, files := record.LoopID(fmt.Sprintf("loop-%d/change", i)), record.Files{}
		for name, r := range records {
			if err := files.Put(name, r); err != nil {
				t.Fatal(err)
			}
		}
		known[id] = factsOfBundle(id, record.ParseBundle(files), files, nil)
		known[id].Started, known[id].Ending = epoch.AddDate(0, 0, i), landed
	}
	h.finish(known)
	return h
}

var binding = record.Binding{Change: record.Change{}.Digest()}

func finding(kind record.FindingKind, text string) record.Finding {
	return record.NewFinding("review:reviewer", text, kind, text, "")
}

func rejected(texts ...string) *record.CarryForward {
	c := &record.CarryForward{Binding: binding, Token: record.TokenIterateDo}
	for _, text := range texts {
		c.Findings = append(c.Findings, finding(record.Impl, text))
	}
	return c
}

func noise(random *rand.Rand) (text string) {
	for range 10 {
		word := random.IntN(1 + random.IntN(600))
		text += fmt.Sprintf("w%c%cx ", 'a'+word%26, 'a'+word/26)
	}
	return "C3 Change FAIL: " + text
}

// The fault is never worded alike, and is only in attempts that were thrown
// away. Each rival is seen more often than any one wording of it.
func TestAPlantedFaultRanksFirst(t *testing.T) {
	wordings := []string{
		"C4 Verification FAIL: the error returned by Close is ignored in %s, so a failed write is lost",
		"Errors returned from Close are ignored (%s); failed writes are lost",
		"T5 Judgment NEEDS-HUMAN: %s ignores the error that Close returns, and a write is lost",
	}
	random := rand.New(rand.NewPCG(1, 2))
	var bundles []map[string]record.Record
	for i := range 600 {
		carried := rejected(noise(random), noise(random), noise(random))
		if i%10 == 0 {
			carried = rejected(noise(random), fmt.Sprintf(wordings[i/10%3], fmt.Sprintf("pkg/file%d.go:%d", i, i)))
		}
		if i%15 == 0 {
			carried.Gates = []record.GateResult{{ID: "lint", Result: record.Fail}}
		}
		summary := &record.Summary{
			Binding:  binding,
			Findings: []record.Finding{finding(record.Standing, "Is this fit for its purpose?")},
		}
		if i%20 == 0 {
			summary.Findings = append(summary.Findings, finding(record.Human, "The changelog has no entry"))
		}
		bundles = append(
			bundles,
			map[string]record.Record{"iteration-v1/carry-forward.json": carried, record.FileSummary: summary},
		)
	}
	var got []string
	for _, s := range historyOf(t, nil, bundles...).Report(time.Time{}).Signals {
		got = append(got, fmt.Sprintf("%d %.40s", s.Loops, s.Text))
	}
	want := []string{
		"60 the error returned by Close is ignored …",
		"40 Gate lint fails",
		"30 The changelog has no entry",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAGateWithNothingToDoIsNoSignal(t *testing.T) {
	for evidence, want := range map[string]int{"the change adds or alters no test": 0, "the tests do not build": 1} {
		bundle := map[string]record.Record{record.FileGates: &record.Gates{
			Rows: []record.GateResult{{ID: "red-green", Result: record.Unverifiable, Evidence: evidence}},
		}}
		if got := historyOf(t, nil, bundle, bundle, bundle).Report(time.Time{}).Signals; len(got) != want {
			t.Errorf("%s: got %+v", evidence, got)
		}
	}
}

func TestWhatIsCounted(t *testing.T) {
	const again = "The lock is taken twice"
	cost := func(usd float64) *record.Telemetry { return &record.Telemetry{Calls: []record.Call{{CostUSD: &usd}}} }
	lost := rejected()
	lost.HostFault = true
	h := historyOf(t, nil,
		map[string]record.Record{record.FileTelemetry: cost(1.5)},
		map[string]record.Record{
			"iteration-v1/carry-forward.json": lost,
			"iteration-v1/check-gates.json": &record.Gates{
				Rows: []record.GateResult{{ID: "e2e", Result: record.NoVerdict}},
			},
			record.FileGates: &record.Gates{
				Rows: []record.GateResult{{ID: "e2e", Result: record.Pass, Flaky: "port in use"}},
			},
			record.FileSummary: &record.Summary{
				Binding:  binding,
				Findings: []record.Finding{record.NewFinding("gate:e2e", "", record.Human, again, "")},
			},
		},
		map[string]record.Record{
			"iteration-v1/carry-forward.json": rejected(again), "iteration-v2/carry-forward.json": rejected(again),
			record.FileTelemetry: cost(2),
		},
	)
	r := h.Report(time.Time{})
	want := Measures{
		Loops:         3,
		Landed:        3,
		FirstPass:     2,
		FirstPassRate: 2.0 / 3,
		Rounds:        5,
		MeanRounds:    5.0 / 3,
		CostUSD:       new(3.5),
		Priced:        2,
	}
	if diff := cmp.Diff(want, r.Totals); diff != "" {
		t.Error(diff)
	}
	if len(r.Signals) != 2 || r.Signals[0].ID != "gate-flake:e2e" || r.Signals[1].ID != "gate-no-verdict:e2e" {
		t.Errorf("signals: %+v", r.Signals)
	}
	if since := h.Report(epoch.AddDate(0, 0, 2)).Totals; since.Loops != 1 || since.Rounds != 3 {
		t.Errorf("since the third day: %+v", since)
	}
}

func TestTrend(t *testing.T) {
	for days, want := range map[int]struct {
		interval Interval
		periods  int
	}{3: {Day, 3}, 29: {Week, 5}, 200: {Month, 7}} {
		r := historyOf(t, nil, make([]map[string]record.Record, days)...).Report(time.Time{})
		sum := 0
		for _, p := range r.Trend {
			sum += p.Loops
		}
		if r.Interval != want.interval || len(r.Trend) != want.periods || sum != days {
			t.Errorf("%d days: %d loops in %d of %s", days, sum, len(r.Trend), r.Interval)
		}
	}
}

// An import can put older loops, and so another first wording, before those that a change was made for.
func TestAChangeKeepsItsSignal(t *testing.T) {
	change := &record.ActEntry{
		Kind:    record.ActChange,
		At:      epoch.AddDate(0, 0, 1),
		Signal:  "finding:kept",
		Example: "The lock is taken twice here",
		Change:  "x",
	}
	seen := func(text string) map[string]record.Record {
		return map[string]record.Record{"iteration-v1/carry-forward.json": rejected(text)}
	}
	log := []*record.ActEntry{change}
	h := historyOf(t, log, seen("A lock is needlessly taken twice"), nil, seen("Lock taken twice"))
	e := h.Report(time.Time{}).Changes[0]
	if e.Result != CameBack || e.Before != (Share{1, 1}) || e.Since != (Share{1, 2}) {
		t.Errorf("%+v", e)
	}
}

func TestEachTextIsInOneGroupAndLoggedOnesStayApart(t *testing.T) {
	word := rapid.SampledFrom(strings.Fields("lock race test leak name path 12 a.go"))
	text := rapid.Map(rapid.SliceOfN(word, 0, 5), func(words []string) string { return strings.Join(words, " ") })
	property.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOf(text).Draw(t, "texts")
		apart := rapid.IntRange(0, len(texts)).Draw(t, "apart")
		groups := cluster(texts, apart)
		for _, group := range groups {
			if sorted := slices.Sorted(slices.Values(group)); len(sorted) > 1 && sorted[1] < apart {
				t.Fatalf("%v holds two of the first %d", group, apart)
			}
		}
		all := slices.Concat(groups...)
		slices.Sort(all)
		if len(all) != len(texts) || len(slices.Compact(all)) != len(texts) {
			t.Fatalf("%v for %d texts", groups, len(texts))
		}
	})
}

func TestClassify(t *testing.T) {
	for text, want := range map[string]record.CommentClass{
		"This panics when the list is empty.":  record.ClassBug,
		"Off-by-one in the loop":               record.ClassBug,
		"Please add a test for the crash.":     record.ClassTestGap,
		"Rename this to match the others":      record.ClassConvention,
		"Nit: wrong indentation":               record.ClassNoise,
		"LGTM, thanks!":                        record.ClassNoise,
		"+1":                                   record.ClassNoise,
		"Why is the debugger's trace in here?": record.ClassOther,
	} {
		if got := classify(text); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
