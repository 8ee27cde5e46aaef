package action

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

func noise(n int) string {
	var b strings.Builder
	for b.Len() < n {
		b.WriteString(rand.Text())
	}
	return b.String()[:n]
}

func TestNoticesShortenFindingsAndDropNone(t *testing.T) {
	sent := &results{}
	for i := range 4 {
		row := record.GateResult{ID: record.GateID(fmt.Sprint("gate-", i)), Result: record.Pass}
		for line := range record.MaxGateFindings {
			at := record.Location{Path: "a.go", Line: line + 1}
			row.Findings = append(row.Findings, record.NewGateFinding(record.Human, noise(400), at, noise(9)))
		}
		sent.Rows = append(sent.Rows, row)
	}
	notices, err := sent.notices()
	if err != nil {
		t.Fatal(err)
	}
	got, err := readResults(notices)
	if err != nil {
		t.Fatal(err)
	}
	for i, row := range sent.Rows {
		if !record.SameFindings(row.Findings, got.Rows[i].Findings) || len(row.Findings[0].Text) != 400 {
			t.Errorf("the findings of %s changed", row.ID)
		}
	}
}

func TestResultsFitInNoticesHoweverManyGatesFail(t *testing.T) {
	for _, n := range []int{1, 20, 201} {
		sent := &results{Base: "base", Text: "text"}
		for i := range n {
			digest := func() record.Digest { return record.NewFields(noise(9)).Digest() }
			sent.Rows = append(sent.Rows, record.GateResult{
				ID: record.GateID(
					fmt.Sprint("gate-", i),
				),
				Definition: digest(),
				Inputs:     digest(),
				Tree:       "tree",
				Result:     record.Fail,
				Evidence:   noise(120),
				Tail:       noise(1000),
			})
		}
		notices, err := sent.notices()
		if err != nil || len(notices) > 10 || len(notices[0].Message) > 4096 {
			t.Fatalf("%d gates take %d notices: %v", n, len(notices), err)
		}
		slices.Reverse(notices)
		got, err := readResults(append(notices, github.Annotation{Title: "another"}))
		if err != nil {
			t.Fatal(err)
		}
		for i := 0; n > 20 && i < n; i++ {
			sent.Rows[i].Tail, sent.Rows[i].Evidence = "", ""
		}
		if diff := cmp.Diff(sent, got); diff != "" {
			t.Errorf("%d gates: %.500s", n, diff)
		}
		if _, err := readResults(append(notices, notices[0])); err == nil {
			t.Errorf("%d gates: a second set was believed", n)
		}
	}
}

func TestARowCountsOnlyForWhatItRanOn(t *testing.T) {
	gate := verdict.Gate{Digest: "definition"}
	gate.ID, gate.Cmd, gate.AtPublish = "test", "make", true
	view := &load.View{
		Loop:     &load.Loop{Pull: &load.Pull{Pull: &forge.Pull{Title: "Fix"}}},
		Snapshot: &verdict.Snapshot{Tree: "tree", Gates: []verdict.Gate{gate}, Bundle: &record.Bundle{}},
	}
	for name, alter := range map[string]func(*results){
		"":                   func(*results) {},
		"another tree":       func(r *results) { r.Rows[0].Tree = "other" },
		"another definition": func(r *results) { r.Rows[0].Definition = "other" },
		"another base":       func(r *results) { r.Base = "other" },
		"another title":      func(r *results) { r.Text = "other" },
		"deferred":           func(r *results) { r.Rows[0].Result = record.Deferred },
		"no row":             func(r *results) { r.Rows = nil },
	} {
		r := newResults(view)
		r.Rows = []record.GateResult{
			{ID: "test", Definition: "definition", Tree: "tree", Result: record.Fail, Cmd: "true", Gating: false},
		}
		alter(r)
		rows, err := r.source(view)
		if (err == nil) != (name == "") || err == nil && (!rows[0].Gating || rows[0].Cmd != "make") {
			t.Errorf("%q gives %+v, %v", name, rows, err)
		}
	}
}

func TestOnlyOurOwnQueueIsAQueue(t *testing.T) {
	const run = `{"workflow_run": {"event": %q, "head_sha": "abc", "head_branch": "gh-readonly-queue/release/2/pr-7-def", "head_repository": {"full_name": %q}}}`
	for _, tc := range []struct {
		event, from string
		number      int
	}{{"merge_group", "acme/app", 7}, {"pull_request", "acme/app", 0}, {"merge_group", "outsider/app", 0}} {
		e, err := parseEvent(
			forge.Repo{Owner: "acme", Name: "app"},
			"workflow_run",
			fmt.Appendf(nil, run, tc.event, tc.from),
		)
		if err != nil || e.number != tc.number || (e.queue != "") != (tc.number > 0) {
			t.Errorf("%+v gives %+v, %v", tc, e, err)
		}
	}
}

func FuzzReadResults(f *testing.F) {
	notices, _ := (&results{Rows: []record.GateResult{{ID: "test", Result: record.Pass}}}).notices()
	f.Add(notices[0].Title, notices[0].Message)
	f.Fuzz(func(t *testing.T, title, message string) {
		if r, _ := readResults(
			[]github.Annotation{{Title: title, Message: message}},
		); r != nil &&
			(&record.Gates{Rows: r.Rows}).Validate() != nil {
			t.Errorf("invalid rows were read: %+v", r)
		}
	})
}

func FuzzParseEvent(f *testing.F) {
	f.Add(
		"merge_group",
		`{"merge_group": {"head_sha": "abc", "head_ref": "refs/heads/gh-readonly-queue/main/pr-7-def"}}`,
	)
	f.Add("issue_comment", `{"issue": {"number": 1, "pull_request": {}}}`)
	f.Fuzz(func(t *testing.T, name, payload string) {
		if e, err := parseEvent(forge.Repo{}, name, []byte(payload)); err == nil && e.queue != "" && e.number < 1 {
			t.Errorf("a queue with no pull request: %+v", e)
		}
	})
}

func FuzzTextInTheLogIssuesNoCommand(f *testing.F) {
	for _, text := range []string{"::error::x", "a ##[error]b", "\r::add-mask::x", "::stop-commands::x\n::x::\n::error::y"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var out strings.Builder
		l := newLog(&out)
		fmt.Fprint(l, text)
		l.annotate("notice", text, map[string]string{"title": text})
		l.printf("%s", text)
		l.resume()
		if commands := githubtest.Commands(out.String()); len(commands) != 1 || commands[0].Name != "notice" {
			t.Errorf("the runner obeys %+v in:\n%s", commands, &out)
		}
	})
}
