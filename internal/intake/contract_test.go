package intake

import (
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const boxedContracts = "# Tasks\n\n- [ ] 1. Store\n  Save each user once.\n  - [ ] 1.1 Schema\n\n" +
	"  ```\n  if x:\n    y\n  ```\n- [ ] 2. Page\n  - Repo: `acme/web`\n  - Tier: High\n\n## Notes\n\nNone.\n"

func contractsOf(t *testing.T, text string) map[record.TaskID]record.Contract {
	t.Helper()
	all, err := Contracts([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestAContractChangesOnlyWithItsWords(t *testing.T) {
	before := contractsOf(t, boxedContracts)["1"].Digest
	for _, edit := range []struct {
		old, new string
		changes  bool
	}{
		{"\n", "\r\n", false},
		{"[ ]", "[x]", false},
		{"- [ ]", "* [ ]", false},
		{"each user", "each\n  user", false},
		{"2. Page", "2. Another page", false},
		{"once.\n", "once.\n  - Tier: low\n", false},
		{"once", "twice", true},
		{"Schema", "Index", true},
		{"    y", "  y", true},
	} {
		after := contractsOf(t, strings.ReplaceAll(boxedContracts, edit.old, edit.new))["1"].Digest
		if (after != before) != edit.changes {
			t.Errorf("%q to %q: changes is %t", edit.old, edit.new, !edit.changes)
		}
	}
}

func TestAContractEndsWithItsTask(t *testing.T) {
	page := contractsOf(t, boxedContracts)["2"]
	if page.Repo != "acme/web" || page.Tier != "high" || page.Ticked || strings.Contains(page.Text, "Notes") {
		t.Errorf("the box reads as %+v", page)
	}
	section := contractsOf(t, "### Task 1: A\n\nOne.\n\n#### Steps\n\n- [x] Do\n\n### Task 2: B\n## Waves\n| Wave | Tasks |\n|-|-|\n| 1 | 1, 2 |\n")["1"]
	if section.Ticked || !strings.HasSuffix(section.Text, "Do") {
		t.Errorf("the section reads as %+v", section)
	}
	if _, err := Contracts([]byte("- [ ] 1. A\n  - Repo: web\n")); err == nil {
		t.Error("a repository with no owner was taken")
	}
}
