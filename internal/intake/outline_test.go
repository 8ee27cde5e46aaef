package intake_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

func outline(t *testing.T, text string) *record.Outline {
	t.Helper()
	o, err := intake.Outline([]byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return o
}

func TestSectionsAreFoundAsPeopleWriteThem(t *testing.T) {
	strategy := record.DocumentNamed(record.FileDesign).Headings[2]
	const filled, empty, missing = "filled", "empty", "missing"
	for text, want := range map[string]string{
		"## Testing Strategy\nx":                             filled,
		"### 6.2. **TESTING STRATEGY** (draft) ###\r\nx":     filled,
		"## IV) Tests [wip]\nx":                              filled,
		"## Part 3: Testing & rollout\nx":                    filled,
		"Testing strategy\n---\nx":                           filled,
		"\uFEFF---\na: [\n---\n## 🧪 Testing strategy:\nNone": filled,
		"## Testing\n### Unit\nx":                            filled,
		"## Testing\n## Testing\nx":                          filled,
		"## Testing\n<!-- hint -->\nx":                       filled,
		"## Testing\n```\nmake test\n```":                    filled,
		"## Testing\n| a | b |\n|---|---|\n| x | y |":        filled,
		"## Testing\n- Unit: all of it":                      filled,
		"## Testing\n## Next\nx":                             empty,
		"## Testing\n### Unit\n\n---":                        empty,
		"## Testing\n<!-- todo\n\n- Unit: x\nmore -->":       empty,
		"## Testing\n_Not yet executed._":                    empty,
		"## Testing\n> TODO: write this\n- TBD\n- ...":       empty,
		"## Testing\n<which tests,\nand why>":                empty,
		"## Testing\n- **Unit:** <which>\n- [ ] 1. <task>":   empty,
		"## Testing\n| a | b |\n|---|---|\n| <x> | TBD |":    empty,
		"## Testing\n```\n```":                               empty,
		"```\n## Testing\nx\n```":                            missing,
		"~~~\n## Testing\nx\n~~~":                            missing,
		"<!--\n## Testing\nx\n-->":                           missing,
		"> ## Testing\n> x":                                  missing,
		"---\n# Testing\n---\nx":                             missing,
		"# Testing: the title\nx":                            missing,
		"## Why testing is hard\nx":                          missing,
	} {
		got := missing
		if s := outline(t, text).Find(strategy); s != nil && s.Filled {
			got = filled
		} else if s != nil {
			got = empty
		}
		if got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestAnUntouchedTemplateHasEveryHeadingAndNoContent(t *testing.T) {
	for _, d := range record.Documents {
		o := outline(t, string(render.DocumentTemplate(&d, "login")))
		for _, h := range d.Headings {
			if s := o.Find(h); s == nil || s.Filled {
				t.Errorf("%s, %s: %+v", d.Title, h.Title, s)
			}
		}
		if o.Tasks != nil || o.Repos != nil {
			t.Errorf("%s: tasks %v, repositories %v", d.Title, o.Tasks, o.Repos)
		}
	}
}

func TestTasks(t *testing.T) {
	o := outline(t, `---
status: approved
---
- [x] 1. Store
  - _Depends on:_ none
  - Files: a.go, b.go
  - **Acceptance:** `+"`go test ./store`"+`
* [ ] **T2 — Page.** It depends on the weather.
  - [X] 2.1 Form — depends
    on T1.
1. [] Task 3: Both
   - Depends on: 1–2.1 · Requirements: 4
   - 2 new files
+ [~] 404 page
  - Depends on: T1 (the store), 3 and task 2
- [ ] 5) Unknown
  - Depends on: 9
- [ ] 6. Unreadable
  - Depends on: the store
- [x](link) is no box

`+"```\n- [ ] quoted\n```\n")
	type ids = []record.TaskID
	want := []record.Task{
		{
			ID:         "1",
			Title:      "Store",
			Line:       4,
			Done:       true,
			Ordered:    true,
			Acceptance: "go test ./store",
			Files:      []string{"a.go", "b.go"},
		},
		{ID: "2", Title: "Page", Line: 8},
		{
			ID: "2.1", Title: "Form — depends on T1.", Line: 9, Done: true, Role: record.TaskStep, Parent: 8,
			Ordered: true, DependsOn: ids{"1"},
		},
		{ID: "3", Title: "Both", Line: 11, Ordered: true, DependsOn: ids{"1", "2", "2.1"}},
		{ID: "3b", Title: "404 page", Line: 14, Ordered: true, DependsOn: ids{"1", "3", "2"}},
		{
			ID:      "5",
			Title:   "Unknown",
			Line:    16,
			Problem: `it depends on "9", which is not a task or a range of tasks in this file`,
		},
		{
			ID:      "6",
			Title:   "Unreadable",
			Line:    18,
			Problem: `cannot read "the store" as tasks; write Depends on: none, all, or numbers such as 1, 3–5`,
		},
	}
	if diff := cmp.Diff(want, o.Tasks, cmpopts.IgnoreFields(record.Task{}, "Contract")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := outline(
		t,
		"- [ ] a\n  - [ ] part\n- [ ] b\n  - Depends on:\n    - 1\n",
	).Tasks; got[1].ID != "" || got[2].ID != "2" ||
		fmt.Sprint(got[2].DependsOn) != "[1]" {
		t.Errorf("tasks with no numbers: %+v", got)
	}
}

func TestDeclaredRepositoriesAreReadOrRefused(t *testing.T) {
	for matter, want := range map[string][]string{
		"repos: [acme/a, acme/.github]":             {"acme/a", "acme/.github"},
		"x: [\r\nRepos:\r\n- acme/a # api\r\ny: z":  {"acme/a"},
		"x: y\rrepos: a/b":                          {"a/b"},
		"repos: acme/a":                             {"acme/a"},
		"repositories: acme/a, acme/b":              {"acme/a", "acme/b"},
		"repos:":                                    nil,
		"# repos: [acme/a]\nother:\n  repos: [a/b]": nil,
	} {
		if got := outline(t, "---\n"+matter+"\n---\n").Repos; !slices.Equal(got, want) {
			t.Errorf("%q declares %q, want %q", matter, got, want)
		}
	}
	for _, matter := range []string{"repos: [acme/a", "repos: acme", "repos: ../x", "repos: {acme: a}", "repos:acme/a", "repos: a/b/c"} {
		if _, err := intake.Outline(
			[]byte("---\n" + matter + "\n---\n"),
		); err == nil ||
			!strings.Contains(err.Error(), "write repos:") {
			t.Errorf("%q: %v", matter, err)
		}
	}
}

func FuzzOutline(f *testing.F) {
	f.Add(
		"---\nrepos: [a/b]\n---\n# T\n## Tasks\n- [ ] 1. a\n  - Depends on: 1-2\n  - Files: x\n- [x] T2 b\n\n| a |\n|---|\n",
	)
	f.Fuzz(func(t *testing.T, text string) {
		o, err := intake.Outline([]byte(text))
		if err != nil {
			return
		}
		for _, task := range o.Tasks {
			for _, id := range task.DependsOn {
				if !slices.ContainsFunc(o.Tasks, func(other record.Task) bool { return other.ID == id }) {
					t.Errorf("task %q depends on unknown %q", task.ID, id)
				}
			}
		}
	})
}
