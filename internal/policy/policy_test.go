package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/testenv/property"
)

const (
	ordinary = "- Slug: fix\n- Defect: It is broken\n- Success criterion: It works\n- Scope: This\n- Target: main\n"
	runner   = "[roles.builder]\nrunner = 'claude'\n"
	docker   = "[[doctor.checks]]\nid = 'Docker'\ncmd = 'docker info'\nhint = 'apt install docker'\n"
	hard     = "- Difficulty: high\n"
	tools    = "- External dependencies: `docker`\n"
)

var long = "\n" + strings.Repeat("Many words. ", 1100)

// example is a loop, and what a policy should say of it.
type example struct {
	name string
	// config is pdca.toml, and brief is added to an ordinary one.
	config, brief string
	edit          func(*policy.Loop)
	// hold, finding and note must be part of what is said. Empty means that nothing is.
	hold, finding, note string
}

func (e example) loop(t *testing.T) *policy.Loop {
	t.Helper()
	c, err := config.Parse([]byte(e.config))
	if err != nil {
		t.Fatal(err)
	}
	brief, err := intake.Brief([]byte(ordinary+e.brief), "blob")
	if err != nil {
		t.Fatal(err)
	}
	l := &policy.Loop{
		ID: "fix/change", Target: "main", Config: c, Change: files("src/a.go"),
		Bundle:  &record.Bundle{Brief: brief, Gates: &record.Gates{}},
		Cleared: func(record.Finding) bool { return false },
	}
	if e.edit != nil {
		e.edit(l)
	}
	return l
}

func judge(t *testing.T, p policy.Policy, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			v := p.Judge(e.loop(t))
			var hold, findings string
			if v.Hold != nil {
				hold = fmt.Sprintf("%+v", *v.Hold)
			}
			for _, f := range v.Findings {
				findings += fmt.Sprintf("%s: %s\n", f.Kind, f.Text)
			}
			for what, pair := range map[string][2]string{"hold": {hold, e.hold}, "findings": {findings, e.finding}, "notes": {strings.Join(v.Notes, "\n"), e.note}} {
				if got, want := pair[0], pair[1]; !strings.Contains(got, want) || want == "" && got != "" {
					t.Errorf("%s: got %q, want %q", what, got, want)
				}
			}
		})
	}
}

func files(paths ...string) (change record.Change) {
	for _, path := range paths {
		change = append(change, record.FileChange{Path: path, New: "new"})
	}
	return change
}

func cleared(l *policy.Loop) { l.Cleared = func(record.Finding) bool { return true } }

func both(edits ...func(*policy.Loop)) func(*policy.Loop) {
	return func(l *policy.Loop) {
		for _, edit := range edits {
			edit(l)
		}
	}
}

// faults gives the attempt in hand failed gates and impl findings.
func faults(gates, impl int) func(*policy.Loop) {
	return func(l *policy.Loop) {
		l.Failed = make([]record.GateResult, gates)
		for range impl {
			l.Open = append(l.Open, record.Finding{Kind: record.Impl})
		}
	}
}

// rounds adds n rejected attempts.
func rounds(n int, c record.CarryForward) func(*policy.Loop) {
	return func(l *policy.Loop) {
		for range n {
			l.Iterations = append(l.Iterations, new(c))
		}
	}
}

func TestAnOrdinaryChangeMeetsNoPolicy(t *testing.T) {
	judge(
		t,
		policy.All{
			policy.Sizing{},
			policy.Plan{BeforeDo: true},
			policy.SizeSignal{},
			policy.DependencyHalt{},
			policy.Convergence{},
			policy.Extensions{},
		},
		[]example{
			{name: "small"},
			{name: "with a tool", brief: tools},
			{
				name: "wide, and often sent back",
				edit: both(
					rounds(9, record.CarryForward{Decision: "d"}),
					func(l *policy.Loop) { l.Change, l.Lines = make(record.Change, 99), 9999 },
				),
			},
		},
	)
}

func TestSizing(t *testing.T) {
	const hold, sizer = "[policy.sizing]\nmode = 'hold'\n", "[roles.sizer]\nrunner = 'claude'\n"
	sized := func(blob record.ObjectID, band record.Band) func(*policy.Loop) {
		return func(l *policy.Loop) {
			l.Sizing = &record.Sizing{Brief: blob, Band: band, Reasons: []string{"Two outcomes."}}
		}
	}
	judge(t, policy.Sizing{}, []example{
		{name: "warns by default", brief: hard + long, note: "difficulty is high; it is 12 KiB long"},
		{name: "off", config: "[policy.sizing]\nmode = 'off'\n" + sizer, brief: hard + long},
		{
			name:    "holds",
			config:  hold,
			brief:   hard + long,
			hold:    "Command:split",
			finding: "human: The brief is too big",
		},
		{name: "cleared", config: hold, brief: hard + long, edit: cleared, finding: "too big"},
		{name: "watch is not held", config: hold, brief: hard},
		{name: "the sizer is owed", config: sizer, hold: "Role:sizer"},
		{name: "the sizer saw another brief", config: sizer, edit: sized("old", record.BandOK), hold: "Role:sizer"},
		{name: "the sizer raises", config: sizer, edit: sized("blob", record.BandOversized), note: "Two outcomes"},
		{
			name:   "the sizer cannot lower",
			config: sizer,
			brief:  hard + long,
			edit:   sized("blob", record.BandOK),
			note:   "too big",
		},
	})
}

func TestMeasure(t *testing.T) {
	const conflicts = "- Conflicts with: other\n"
	child := func(l *policy.Loop) { l.Lineage = &record.Lineage{Parent: "big/change"} }
	for _, c := range []struct {
		example
		band  record.Band
		score int
	}{
		{example{name: "ordinary"}, record.BandOK, 0},
		{example{name: "one weak sign", brief: tools}, record.BandOK, 3},
		{example{name: "two", brief: tools + conflicts}, record.BandWatch, 6},
		{example{name: "three", brief: tools + conflicts + hard}, record.BandOversized, 9},
		{example{name: "planned", brief: tools + conflicts + "- Planning artifact: design.md\n"}, record.BandWatch, 4},
		{example{name: "low, not high", brief: "- Difficulty: low, not high\n"}, record.BandOK, 0},
		{example{name: "what a split hands down is not size", brief: tools + conflicts + "- Depends on: a, b\n", edit: child}, record.BandOK, 0},
		{example{name: "bookkeeping is not length", brief: "- Tasks: " + long[1:]}, record.BandOK, 0},
		{example{name: "carried reasons are not length", brief: "\n## Iteration 1 — carry-forward\n" + long}, record.BandOK, 0},
	} {
		l := c.loop(t)
		if got := policy.Measure(l.Bundle, l.Config.Policy.Sizing); got.Band != c.band || got.Score != c.score {
			t.Errorf("%s: got %+v, want %s at %d", c.name, got, c.band, c.score)
		}
	}
}

func TestPlan(t *testing.T) {
	const required, reviewer = "[policy.plan]\nrequired_fields = ['Test file', 'Rollback']\n", "[roles.plan-reviewer]\nrunner = 'codex'\n"
	absent := func(l *policy.Loop) { l.AbsentTools = []string{"docker"} }
	reviewed := func(by record.Runner) func(*policy.Loop) {
		return func(l *policy.Loop) {
			l.Reviews = []*record.Review{{Role: record.PlanReviewer, Author: record.Author{Runner: by}}}
		}
	}
	objects := both(
		reviewed("codex"),
		func(l *policy.Loop) { l.Open = []record.Finding{{ID: "f-1", Source: "review:plan-reviewer"}} },
	)
	judge(t, policy.Plan{BeforeDo: true}, []example{
		{name: "a field is missing", config: required, brief: "- Test file: a_test.go\n", hold: "lacks Rollback,"},
		{name: "fields in any case", config: required, brief: "- TEST FILE: a_test.go\n* **rollback:** revert\n"},
		{name: "a tool with no probe", config: runner, brief: tools, hold: "no doctor check"},
		{
			name:   "a tool that is not to be checked",
			config: runner,
			brief:  "- External dependencies: `docker` (no-check)\n",
		},
		{name: "a tool that is here", config: runner + docker, brief: tools},
		{name: "a tool that is absent", config: docker, brief: tools, edit: absent, hold: "apt install docker"},
		{
			name:   "warn",
			config: docker + "[policy.plan]\ntools = 'warn'\n",
			brief:  tools,
			edit:   absent,
			note:   "fails its doctor check",
		},
		{name: "off", config: runner + "[policy.plan]\ntools = 'off'\n", brief: tools},
		{name: "the review is owed", config: reviewer, hold: "Role:plan-reviewer"},
		{
			name:   "a review by hand does not stand in",
			config: reviewer,
			edit:   reviewed(record.Manual),
			hold:   "Role:plan-reviewer",
		},
		{name: "reviewed", config: reviewer, edit: reviewed("codex")},
		{name: "the reviewer objects", config: reviewer, edit: objects, hold: "clear f-1"},
	})
	judge(t, policy.Plan{}, []example{
		{name: "built: fields are still required", config: required, hold: "lacks Test file, Rollback"},
		{name: "built: this machine's tools decide nothing", config: docker, brief: tools, edit: absent},
		{name: "built: objections wait for sign-off", config: reviewer, edit: objects},
	})
}

func TestSizeSignal(t *testing.T) {
	wide := func(name string) func(*policy.Loop) {
		return func(l *policy.Loop) {
			for i := range 24 {
				l.Change = append(l.Change, files(fmt.Sprintf("%d/%s", i, name))...)
			}
		}
	}
	sentBack := record.CarryForward{Token: record.TokenIterateDo}
	judge(t, policy.SizeSignal{}, []example{
		{name: "small", config: runner, edit: rounds(4, sentBack)},
		{name: "files", config: runner, edit: wide("a.go"), hold: "Escalates:true", finding: "changes 25 files"},
		{name: "lock files", config: runner, edit: wide("Cargo.lock")},
		{name: "no limit", config: runner + "[policy.size_signal]\nfiles = 0\n", edit: wide("a.go")},
		{
			name:    "a person, on request",
			config:  "[policy.size_signal]\nmanual_builder = true\n",
			edit:    wide("a.go"),
			hold:    "25 files",
			finding: "25 files",
		},
		{
			name:    "lines",
			config:  runner,
			edit:    func(l *policy.Loop) { l.Lines = 2000 },
			hold:    "2000 lines",
			finding: "2000 lines",
		},
		{
			name:    "rounds",
			config:  runner,
			edit:    rounds(5, sentBack),
			hold:    "sent back 5 times",
			finding: "sent back 5 times",
		},
		{name: "cleared", config: runner, edit: both(rounds(5, sentBack), cleared), finding: "5 times"},
		{
			name:   "rounds lost to the host",
			config: runner,
			edit:   both(rounds(4, sentBack), rounds(3, record.CarryForward{HostFault: true})),
		},
		{
			name:   "a new plan starts the count again",
			config: runner,
			edit:   both(rounds(5, sentBack), rounds(1, record.CarryForward{Token: record.TokenIteratePlan})),
		},
	})
}

func TestHostFault(t *testing.T) {
	row := func(r record.GateResult) func(*policy.Loop) {
		return func(l *policy.Loop) { l.Gates.Rows = append(l.Gates.Rows, r) }
	}
	timeout := row(record.GateResult{Result: record.NoVerdict})
	for name, c := range map[string]struct {
		edit func(*policy.Loop)
		want bool
	}{
		"a person's own reasons":    {nil, false},
		"a time-out":                {timeout, true},
		"unverifiable":              {row(record.GateResult{Gating: true, Result: record.Unverifiable}), true},
		"flaky":                     {row(record.GateResult{Gating: true, Result: record.Pass, Flaky: "x"}), true},
		"an advisory gate is flaky": {row(record.GateResult{Result: record.Pass, Flaky: "x"}), false},
		"a real failure too":        {both(timeout, faults(1, 0)), false},
		"a finding too":             {both(timeout, faults(0, 1)), false},
		"a missing tool":            {both(faults(1, 0), func(l *policy.Loop) { l.Attempt = &record.Attempt{ConfirmedMissing: []string{"go"}} }), true},
	} {
		if got := policy.HostFault(example{edit: c.edit}.loop(t)); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestChangedLines(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          int
	}{{"", "a\nb\n", 2}, {"a\nb\n", "a\nc\n", 2}, {"a\na\n", "a\n", 1}, {"a\nb\n", "b\na\n", 0}, {"", "a\n\x00\n", 0}} {
		if got := policy.ChangedLines([]byte(c.before), []byte(c.after)); got != c.want {
			t.Errorf("%q to %q: got %d, want %d", c.before, c.after, got, c.want)
		}
	}
	property.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`([ab]\n)*`)
		shared, added := text.Draw(t, "shared"), text.Draw(t, "added")
		if got := policy.ChangedLines([]byte(shared), []byte(added+shared)); got != len(added)/2 {
			t.Fatalf("got %d", got)
		}
	})
}

func TestAutoIterate(t *testing.T) {
	human := func(l *policy.Loop) { l.Open = append(l.Open, record.Finding{Kind: record.Human}) }
	judge(t, policy.AutoIterate{}, []example{
		{name: "a red gate", config: runner, edit: faults(1, 0)},
		{name: "an impl finding beside a human one", config: runner, edit: both(faults(0, 1), human)},
		{name: "only a human finding", config: runner, edit: human, hold: "nothing that a rebuild can fix"},
		{name: "a manual builder", edit: faults(1, 0), hold: "Escalates:false"},
		{name: "off", config: runner + "[driver]\nauto_iterate = false\n", edit: faults(1, 0), hold: "is off"},
		{
			name:   "ruled out",
			config: runner + "[policy.auto_iterate]\nunless = { Difficulty = 'high' }\n",
			brief:  hard,
			edit:   faults(1, 0),
			hold:   "rules out",
		},
		{
			name:   "not ruled out",
			config: runner + "[policy.auto_iterate]\nunless = { Difficulty = 'high' }\n",
			edit:   faults(1, 0),
		},
		{
			name:   "the budget is spent",
			config: runner,
			edit:   both(faults(1, 0), rounds(3, record.CarryForward{})),
			hold:   "Escalates:true",
		},
		{
			name:   "a person renews it",
			config: runner,
			edit:   both(faults(1, 0), rounds(3, record.CarryForward{}), rounds(1, record.CarryForward{Decision: "d"})),
		},
	})
}

func TestConvergence(t *testing.T) {
	after := func(n, gates, impl int) func(*policy.Loop) {
		return rounds(
			n,
			record.CarryForward{Gates: make([]record.GateResult, gates), Findings: make([]record.Finding, impl)},
		)
	}
	judge(t, policy.Convergence{}, []example{
		{name: "the first rebuilds are free", edit: both(after(2, 0, 1), faults(0, 5))},
		{name: "going down", edit: both(after(3, 0, 3), faults(0, 2))},
		{name: "level", edit: both(after(3, 0, 2), faults(0, 2)), hold: "not going down"},
		{name: "going up", edit: both(after(3, 0, 2), faults(0, 3)), hold: "Escalates:true"},
		{name: "green gates let the reviews begin", edit: both(after(3, 1, 0), faults(0, 4))},
		{name: "a gate broke", edit: both(after(3, 0, 4), faults(1, 0)), hold: "not going down"},
		{name: "off", config: "[policy.convergence]\nafter = 0\n", edit: both(after(3, 0, 2), faults(0, 3))},
	})
}

func TestDependencyHalt(t *testing.T) {
	lacked := func(confirmed ...string) func(*policy.Loop) {
		return func(l *policy.Loop) {
			l.Attempt = &record.Attempt{MissingDependencies: []string{"docker"}, ConfirmedMissing: confirmed}
		}
	}
	judge(t, policy.DependencyHalt{}, []example{
		{name: "confirmed", config: docker, edit: lacked("docker"), hold: "apt install docker", finding: "check fails"},
		{name: "cleared", config: docker, edit: both(lacked("docker"), cleared), finding: "check fails"},
		{name: "refuted", config: docker, edit: lacked(), finding: "check passes now"},
		{name: "no probe", edit: lacked("docker"), finding: "no doctor check can confirm"},
		{name: "off", config: docker + "[policy.dependency_halt]\nenabled = false\n", edit: lacked("docker")},
	})
	judge(t, policy.DependencyHalt{BeforeDo: true}, []example{
		{
			name:   "nothing was built, so nothing can be cleared",
			config: docker,
			edit:   both(lacked("docker"), cleared),
			hold:   "lacked docker",
		},
	})
}
