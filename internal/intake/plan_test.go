package intake

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const planText = `{"type":"meta","slug":"login","base_branch":"main","gate0_mode":"strict","preset":"default"}
{"type":"gated","id":"g1","question":"Which hash?","options":["argon2","bcrypt"]}
{"type":"session_memory","id":7,"wave":"any"}
{"type":"task","id":"t1","wave":1,"seat":"coder","tier":"medium","desc":"Read docs/plans/login.md Task 1 (Store) for the full contract. Save users. Acceptance: go test ./store. Commit only: store/store.go, store/store_test.go.","requires_decision":"g1"}
`

func TestAPlanReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := record.Pointer{
		Document: "docs/plans/login.md", Number: "1", Name: "Store", Summary: "Save users.",
		Acceptance: "go test ./store", CommitOnly: []string{"store/store.go", "store/store_test.go"},
	}
	for _, text := range []string{planText, bom + strings.ReplaceAll(planText, "\n", "\r\n"), "\n" + strings.ReplaceAll(strings.TrimSpace(planText), "\n", " \n\n ")} {
		lines, err := PlanLines([]byte(text))
		plan, faults := Plan(lines)
		if err != nil || len(faults) > 0 {
			t.Fatalf("%q: %v %v", text, err, faults)
		}
		if diff := cmp.Diff(want, plan.Tasks[0].Pointer); diff != "" || want.String() != plan.Tasks[0].Desc {
			t.Errorf("%q: %s", text, diff)
		}
	}
	if _, err := PlanLines([]byte("{\x00\"\x00")); err == nil {
		t.Error("UTF-16 was read")
	}
}

func TestDesc(t *testing.T) {
	for desc, want := range map[string]string{
		"Tidy up":                   `"" []`,
		"Acceptance: go test ./...": `"go test ./..." []`,
		"Acceptance: go vet ./.... Commit only: a.go":     `"go vet ./..." [a.go]`,
		"commit only: `a b.go`, `c`. acceptance: `ls .`.": `"ls ." [a b.go c]`,
		"Acceptance: test \"`cat a`\" = b.":               "\"test \\\"`cat a`\\\" = b\" []",
		"Commit only: app/(auth)/a.ts, b.ts.":             `"" [app/(auth)/a.ts b.ts]`,
		"Read ../x.md Task 1 for the full contract.":      "not a file of the repository",
		"Read /x.md Task 1 for the full contract.":        "not a file of the repository",
	} {
		p, err := Desc(desc)
		if got := fmt.Sprintf("%q %v", p.Acceptance, p.CommitOnly); err == nil && got != want ||
			err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, %v; want %s", desc, got, err, want)
		}
	}
}

func TestDispatch(t *testing.T) {
	for verbatim, want := range map[string]string{
		"Use Sub-agents for this":                  "subagent",
		"No rush. Hand it to the orchestrator":     "orchestrator",
		"Don't use subagents":                      "",
		"Run it here rather than with a subagent.": "",
		"Keep it small":                            "",
	} {
		if got := Dispatch(verbatim); got != want {
			t.Errorf("%s: got %q, want %q", verbatim, got, want)
		}
	}
}

const planDocument = "# Login\n\n### Task 1: Store\n\n**Files:**\n- Create: `a.go`\n- Modify: `b.go:12-30` (the reader)\n\nSave users. And more.\n\n" +
	"- [ ] Step 1: write `c.go`\n\n**Acceptance:**\n```sh\nmake a\n```\n\n```\n### Task 9: Not one\n```\n\n" +
	"### Task 2 — Hash\nFiles: h.go, h_test.go\nAcceptance: make h\nTier: High\n\n### Task 3: Docs\n\n" +
	"## Wave Plan\n\n| Wave | Why | Tasks |\n|---|---|---|\n| **Wave 2** | after 1 | Task 2 (slow), Task 3 |\n| 7 | | 1 |\n"

func outlineOf(text string) string {
	tasks, err := PlanTasks("p.md", []byte(text))
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, t := range tasks {
		lines = append(
			lines,
			fmt.Sprintf("%s@%d%s %s|%s|%s|%s", t.ID, t.Wave, t.Tier, t.Name, t.Summary, t.Acceptance,
				strings.Join(t.CommitOnly, ",")),
		)
	}
	return strings.Join(lines, "; ")
}

func TestPlanTasks(t *testing.T) {
	const whole = "t1@7 Store|Save users.|make a|a.go,b.go; t2@2high Hash||make h|h.go,h_test.go; t3@2 Docs|||"
	table := func(rows string) string {
		return "### Task 1: A\n### Task 2: B\n### Task 3: C\n## Waves\nwave | tasks\n--- | ---\n" + rows
	}
	for text, want := range map[string]string{
		planDocument: whole,
		bom + strings.NewReplacer("\n", "\r\n", "\n- ", "\r\n* ", "Files", "FILES").Replace(planDocument): whole,
		table("1 | 1–2\n2 | T3\n"): "t1@1 A|||; t2@1 B|||; t3@2 C|||",
		strings.Replace(table("1 | 1: A; 2: B; 3\n"), "A\n", "A\nFiles: a/(b)/c.ts (new), d.ts\nProse.\nAcceptance: make a.\n**Notes:** x\n", 1): "t1@1 A||make a|a/(b)/c.ts,d.ts; t2@1",
		table("1 | 1, 2\n"):           "line 3: task 3 is in no wave",
		table("1 | 1-3\n2 | 3\n"):     "line 8: task 3 is already in wave 1",
		table("1 | 1-4\n"):            "line 7: wave 1 has",
		table("first | 1-3\n"):        "line 7: cannot read",
		"### Task 1: A\n":             "t1@1 A|||",
		"# Nothing\n":                 "it has no task",
		"- [ ] A\n- [x] B\n- [ ] C\n": "t1@1 A|||; t2@2 B|||; t3@3 C|||",
		"- [ ] 1. A (depends on 3)\n- [ ] 2. B\n  - Depends on: none\n  - [ ] 2.1 Step\n- [ ] 3. C\n  - Depends on: 2.1\n- [ ] 4. D\n": "t1@3 A (depends on 3)|||; t2@1 B|||; t3@2 C|||; t4@4 D|||",
		"- [ ] 1. A\n  - Depends on: 2\n- [ ] 2. B\n  - Depends on: 1\n":                                                               "line 1: task 1 depends on itself",
		"- [ ] 1. A\n  - Depends on: 5\n": "line 1: it depends on",
		"- [ ] 1. A\n- [ ] 1. B\n":        "t1@1 A|||; t1b@2 B|||",
	} {
		if got := outlineOf(text); !strings.HasPrefix(got, want) {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestRealTaskListsGoIntoWaves(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(os.Getenv("PDCA_CORPUS"), "the-loop", "*", "tasks.md"))
	if os.Getenv("PDCA_CORPUS") == "" {
		t.Skip("PDCA_CORPUS is not set")
	} else if len(files) == 0 {
		t.Fatal("the corpus has no tasks.md")
	}
	for _, file := range files {
		data, _ := os.ReadFile(file)
		planned, err := PlanTasks("tasks.md", data)
		outline, _ := Outline(data)
		if err != nil || len(planned) != len(outline.Tasks) {
			t.Fatalf("%s: %d tasks, %v", file, len(planned), err)
		}
		for i, box := range outline.Tasks {
			for _, other := range planned {
				if slices.Contains(box.DependsOn, other.Number) && other.Wave >= planned[i].Wave {
					t.Errorf("%s: task %s is not after task %s", file, box.ID, other.Number)
				}
			}
		}
	}
}

// Set changes one key of any object, and Plan survives any file.
func FuzzPlan(f *testing.F) {
	f.Add(planText)
	f.Add(`{}` + "\n" + ` {"status":{"status":1} , "status" : null }`)
	f.Fuzz(func(t *testing.T, text string) {
		lines, _ := PlanLines([]byte(text))
		Plan(lines)
		for _, l := range lines {
			var want, got map[string]json.RawMessage
			if l.Decode(&want) != nil {
				continue
			}
			want["status"] = json.RawMessage(`"done"`)
			if l.Set("status", `"done"`); l.Decode(&got) != nil || !cmp.Equal(want, got) {
				t.Fatalf("got %s", l.Text)
			}
		}
	})
}

func FuzzPlanTasks(f *testing.F) {
	f.Add(planDocument)
	f.Add("- [ ] 1. A\n- [ ] 2. B\n  - Depends on: 1\n  - Acceptance: `make`\n")
	f.Fuzz(func(t *testing.T, text string) {
		tasks, _ := PlanTasks("p.md", []byte(text))
		for _, task := range tasks {
			if back, err := Desc(task.Desc); err != nil || back.Number != task.Number || task.Wave < 0 {
				t.Fatalf("%+v reads back as %+v, %v", task, back, err)
			}
		}
	})
}

func TestAPlanWithOnlyCarriageReturnsSaysSo(t *testing.T) {
	lines, err := PlanLines(
		[]byte(`{"type":"meta","slug":"p"}` + "\r" + `{"type":"task","id":"t","wave":1,"desc":"a"}` + "\r"),
	)
	if _, faults := Plan(
		lines,
	); err != nil || len(faults) != 1 ||
		!strings.Contains(faults[0].Text, "carriage return alone") {
		t.Errorf("got %v, %v", faults, err)
	}
}
