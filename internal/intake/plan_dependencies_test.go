package intake

import (
	"fmt"
	"strings"
	"testing"
)

func TestATaskKeepsTheDependenciesThatItsDocumentDeclares(t *testing.T) {
	sections := func(third string) string {
		return "### Task 1: A\n\n### Task 2: B\n\n### Task 3: C\n\n" + third +
			"\n\n## Wave Plan\n\n| Wave | Tasks |\n| --- | --- |\n| 1 | 1, 2 |\n| 2 | 3 |\n"
	}
	for name, c := range map[string]struct{ document, want string }{
		"boxes with none":               {"- [ ] 1. A\n- [ ] 2. B\n", "wave wave"},
		"boxes with some":               {"- [ ] 1. A\n- [ ] 2. B\n  - Depends on: none\n- [ ] 3. C\n- [ ] 4. D\n", "[] [] [t1 t2] [t3]"},
		"a later box":                   {"- [ ] 1. A\n  - Depends on: 2\n- [ ] 2. B\n  - Depends on: none\n", "[t2] []"},
		"a step":                        {"- [ ] 1. A\n  - [ ] 1.1 X\n- [ ] 2. B\n  - Depends on: 1.1\n", "[] [t1]"},
		"a later box that says nothing": {"- [ ] 1. A\n  - Depends on: 2\n- [ ] 2. B\n", "[t2] []"},
		"a section":                     {sections("Depends on: 1"), "wave wave [t1]"},
		"in bold":                       {sections("- **Depends On:** Task 2\r\n- Files: c.go"), "wave wave [t2]"},
		"before prose":                  {sections("Depends on: 1\n2 files change."), "wave wave [t1]"},
		"as a list":                     {sections("Depends on:\n- 1\n- 2"), "wave wave [t1 t2]"},
		"none":                          {sections("Depends on: none"), "wave wave []"},
		"in other words":                {sections("Depends on: the store"), "wave wave wave"},
		"with no value":                 {sections("Depends on:"), "wave wave wave"},
		"in a sentence":                 {sections("The speed depends on 1 index."), "wave wave wave"},
		"against the waves":             {sections("Depends on: 3"), "the Wave Plan must put it after wave 2"},
	} {
		tasks, err := PlanTasks("plan.md", []byte(c.document))
		var got []string
		for _, task := range tasks {
			if task.DependsOn == nil {
				got = append(got, "wave")
			} else {
				got = append(got, fmt.Sprint(task.DependsOn))
			}
		}
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v (%v), want %s", name, got, err, c.want)
		}
	}
}
