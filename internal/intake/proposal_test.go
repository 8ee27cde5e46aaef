package intake_test

import (
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const proposal = "# Split\n\n## Why\n\nThey ship apart.\n\n## The `parser`\n\n- Defect: A\n\n### Notes\n\n```\n## not a child\n```\n\n## printer\n- Defect: B\n"

func TestProposalAsPeopleTypeIt(t *testing.T) {
	for name, text := range map[string]string{
		"clean":          proposal,
		"Windows":        "\uFEFF" + strings.ReplaceAll(proposal, "\n", "\r\n"),
		"other bullets":  strings.ReplaceAll(proposal, "- Defect:", "* **DEFECT:**"),
		"a level higher": strings.NewReplacer("\n## ", "\n# ", "# Split\n", "").Replace(proposal),
		"a level lower":  strings.NewReplacer("\n## ", "\n### ", "\n### ", "\n#### ").Replace(proposal),
		"numbered":       strings.NewReplacer("## The", "## 1. The", "## printer", "## Child 2: Printer").Replace(proposal),
		"underlined":     strings.Replace(proposal, "## printer\n", "Printer\n---\n", 1),
	} {
		children, err := intake.Proposal([]byte(text))
		var got []string
		for _, c := range children {
			brief, _ := intake.Brief(c.Text, "")
			got = append(got, c.Name+"="+brief.Get(record.FieldDefect))
		}
		if err != nil || strings.Join(got, " ") != "the-parser=A printer=B" ||
			!strings.Contains(string(children[0].Text), "not a child") {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	if _, err := intake.Proposal(
		[]byte("## only\n- Defect: A\n"),
	); err == nil ||
		!strings.Contains(err.Error(), "at least two") {
		t.Errorf("one child: %v", err)
	}
}

func TestReplace(t *testing.T) {
	got, err := intake.Replace(
		[]byte("# T\r\n\r\n* Depends on: a,\r\n  b\r\n* Scope: s\r\n* Depends on: c\r\n"),
		intake.Value{Field: record.FieldDependsOn, Text: "x, y"},
	)
	if want := "# T\r\n\r\n* Depends on: x, y\r\n* Scope: s\r\n"; string(got) != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOwnWords(t *testing.T) {
	if got := intake.OwnWords("> a bug\n\nFine.\n\n```\npanic\n```\n"); strings.TrimSpace(got) != "Fine." {
		t.Errorf("got %q", got)
	}
}

func FuzzProposal(f *testing.F) {
	f.Add(proposal)
	f.Fuzz(func(t *testing.T, text string) {
		intake.OwnWords(text)
		children, err := intake.Proposal([]byte(text))
		if err == nil && len(children) < 2 {
			t.Errorf("%d children", len(children))
		}
	})
}
