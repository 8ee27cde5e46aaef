package intake

import (
	"fmt"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// wavesOf gives a plan as "id@wave", and then the line of each note.
func wavesOf(text string) string {
	tasks, err := PlanTasks("tasks.md", []byte(text))
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, t := range tasks {
		parts = append(parts, fmt.Sprintf("%s@%d", t.Number, t.Wave))
	}
	for _, note := range TaskNotes("tasks.md", []byte(text)) {
		parts = append(parts, fmt.Sprint("note:", note.Line))
	}
	return strings.Join(parts, " ")
}

func TestTaskFilesAsPeopleHaveThem(t *testing.T) {
	const three = "- [ ] 1. A\n- [ ] 2. B\n- [ ] 3. C\n"
	chart := func(body string) string { return "\n```mermaid\nflowchart LR\n" + body + "\n```\n" }
	for name, c := range map[string]struct{ text, want string }{
		"any mark":        {"- [!] 1. A\n- [🚧] 2. B\n- [WIP] 3. C\n- [o] 4. D\n- [a](b) c\n- [P] tasks = x\n- [1] Book\n", "1@1 2@2 3@3 4@4"},
		"no bullet":       {"-[ ] 1. A\n[ ] 2. B\n", "1@1 2@2"},
		"indented":        {"# T\n\n    - [ ] 1. A\n    - [ ] 2. B\n", "1@1 2@2"},
		"below a tag":     {"<details>\n- [ ] 1. A\n- [ ] 2. B\n</details>\n", "1@1 2@2"},
		"hidden":          {"- [ ] 1. A\n\n> - [ ] 2. B\n\n## Example\n```\n- [ ] 1. A\n- [ ] 3. C\n", "1@1 note:3 note:8"},
		"ids":             {"- [ ] **T001** A\n- [ ] T001a B\n- [x] ~~T002 C~~\n- [ ] [T003] D\n- [x] ✅ T004: E\n", "1@1 1a@2 2@3 3@4 4@5"},
		"odd ids":         {"- [ ] 1. A\n- [ ] 1. B\n- [ ] C\n- [ ] 1b. D\n", "1@1 1c@2 1d@3 1b@4 note:2 note:3"},
		"a namesake":      {"- [ ] 1. A\n- [ ] 1. B\n- [ ] 2. C\n  - Depends on: 1\n", "1@1 1b@2 2@3 note:2"},
		"flat steps":      {"- [ ] 1. A\n- [ ] 1.1 B\n- [ ] 1.1.1 C\n- [ ] 2 D\n- [ ] 2.1 E\n- [ ] 3.1 F\n", "1@1 2@2 3.1@3"},
		"groups first":    {"- [ ] 1. A\n- [ ] 2. B\n## A\n- [ ] 1.1 C\n## B\n- [ ] 2.1 D\n- [ ] 2.2 E\n", "1.1@1 2.1@2 2.2@3"},
		"numbered steps":  {"- [ ] 1. A\n- [ ] 2. B\n  - [ ] 1. C\n- [ ] 3. D\n  - Depends on: 1\n", "1@1 2@2 3@2"},
		"parallel steps":  {"- [ ] 1. A\n- [ ] 1.1 (P) B\n- [ ] 1.2 (P) C\n- [ ] 2. D\n  - [ ] 2.1 (P) E\n  - [ ] 2.2* (P) F\n", "1.1@1 1.2@1 2.1@2 2.2@2"},
		"parallel":        {"- [ ] T001 A\n- [ ] T002 [P] [US1] B\n- [ ] T003 [US1] [P] C\n- [ ] T004 D\n- [ ] T005 [P] E\n", "1@1 2@2 3@2 4@3 5@4"},
		"phases":          {"## Phase 1\n- [ ] T001 [P] A\n## Phase 2\n- [ ] T002 [P] B\n\n**Then**\n- [ ] T003 [P] C\n", "1@1 2@2 3@3"},
		"parallel, after": {"- [ ] T001 [P] A\n- [ ] T002 [P] B\n  - _Depends: T001_\n- [ ] T003 [P] C\n", "1@1 2@2 3@1"},
		"in passing":      {"- [ ] T001 A\n- [ ] T002 B\n- [ ] T003 C (depends on T001)\n", "1@1 2@2 3@3"},
		"all":             {"- [ ] 1. A\n- [ ] 2. B\n  - Depends on: none\n- [ ] 3. C\n  - _Depends on:_ all — _Test:_ x\n", "1@1 2@1 3@2"},
		"and words":       {three + "  - Depends on: 1 and the store\n", "1@1 2@2 3@3"},
		"a checklist":     {"- [ ] T001 A\n## Review\n- [ ] B\n- [ ] C\n## Phase 2\n- [ ] D\n", "1@1 1b@2 note:3 note:6"},
		"a summary":       {"- [ ] T001 A\n- [ ] T002 B\n\nIn short:\n- [ ] T001 A\n- [ ] T002 B\n\nSee that:\n- [ ] 10% less\n", "1@1 2@2 note:5"},
		"quantities":      {"- [ ] 3D view\n- [ ] 2-way sync\n- [ ] 404 page\n", "1@1 2@2 3@3"},
		"inside a line":   {"Do - [ ] A\n\n- [ ] B\n\nWrite `- [ ] C`.\n## More\n| [ ] | D |\n", "1@1 note:1 note:7"},
		"all unnumbered":  {"- [ ] A\n## More\n- [ ] B\n## Definition of done\n- [ ] C\n", "1@1 2@2 note:5"},
		"headings":        {"### T-1 — A\n- [x] Done\n### T-2 — B\n*Depends on:* none\n### [ ] 3. C\n", "1@1 2@1 3@2"},
		"bare headings":   {"# Tasks\n## 1. A\n### 1.1 B\n## 2. C\n", "1@1 2@2"},
		"lookalikes":      {"# Task 7: X\n- [ ] T001 A\n- [ ] T002 B\n## T002 in detail\n", "1@1 2@2"},
		"a graph":         {three + chart(`T1["1. A"] & T2(B) -->|then| T3`), "1@1 2@1 3@2"},
		"by its labels":   {three + chart("a[1. A] -.-> c[3. C]; S2[2 B] -- x --> c"), "1@1 2@1 3@2"},
		"drawn backwards": {three + chart("T3 --> T1\nT3 --> T2"), "1@1 2@1 3@2"},
		"part of it":      {three + chart("T1 --> T3"), "1@1 2@2 3@3"},
		"other things":    {three + chart("T1 --> Gate --> T3\nT2 --> T3"), "1@1 2@2 3@3"},
		"a cycle":         {three + chart("T1 --> T2 --> T3 --> T1"), "line 1: task 1 depends on itself, through others"},
	} {
		for _, text := range []string{c.text, strings.ReplaceAll(c.text, "\n", " \r\n")} {
			if got := wavesOf(text); got != c.want {
				t.Errorf("%s: got %s, want %s", name, got, c.want)
			}
		}
	}
}

func TestATitleIsItsWholeParagraphWithoutMarks(t *testing.T) {
	for box, want := range map[string]record.Task{
		"[ ] T001 [P] [US1] Drop all\n  but one\n  - Not this": {Title: "Drop all but one"},
		"[ ] 1. Store\nthe rows\n  _Requirements:_ 1.1":        {Title: "Store the rows"},
		"[ ] **T001 [P]** Store [US1]":                         {Title: "Store [US1]"},
		"[ ] 1. Add a nickname (optional)":                     {Title: "Add a nickname (optional)"},
		"[ ]**1.** Store":                                      {Title: "Store"},
		"[ ]* 1. Test":                                         {Title: "Test", Optional: true},
		`[ ]\* 1. Test`:                                        {Title: "Test", Optional: true},
		"[ ] 1.1* (P) Test":                                    {Title: "Test", Optional: true},
		"[ ] 1. (Optional) Test":                               {Title: "Test", Optional: true},
	} {
		got := tasks(scan("- " + box))[0]
		if got.ID == "" || got.Title != want.Title || got.Optional != want.Optional {
			t.Errorf("%q: got %+v", box, got)
		}
	}
}

func TestAContractHoldsItsFlatStepsAndNotItsTick(t *testing.T) {
	if text := contractsOf(t, "- [ ] 1. A\n- [ ] 1.1 B\n- [ ] 2. C\n")["1"].Text; text != "- [ ] 1. A\n- [ ] 1.1 B" {
		t.Errorf("the group's contract is %q", text)
	}
	open, ticked := contractsOf(t, "### Task 1: A\nB.\n")["1"], contractsOf(t, "### [x] Task 1: A\nB.\n")["1"]
	if open.Ticked || !ticked.Ticked || open.Digest != ticked.Digest {
		t.Errorf("ticking %+v gives %+v", open, ticked)
	}
}
