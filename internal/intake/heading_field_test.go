package intake

import (
	"reflect"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestHeadingsAreFields(t *testing.T) {
	const abc = "a|b|c"
	for text, want := range map[string]string{
		"## Defect\na\n## Success criterion\nb\n## Scope\nc\n":                         abc,
		"# T\r\n\r\n### **GOAL:**\r\n\r\na\r\n### Success criteria\r\nb\r\n- Scope: c": abc,
		"Defect\n------\na\n\n---\n\nExpected behaviour\n---\nb\n\nScope\n---\nc":      abc,
		"# Description\n<!-- Say\nwhy -->\na\n# Test plan\nb\n# Changes\nc\n":          abc,
		"**Describe the bug**\na\n\n**Steps**\nx\n\n**Expected behavior**\nb\n":        "a|b|",
		"### 🐛 What happened?\n\na\n\n### Logs\n\nx\n\n### Scope\n\n_No response_\n":   "a||",
		"## Summary\nx\n## Defect\na\n### Detail\n- note: y\n### Scope\nc\n":           "a\n### Detail\n- note: y||c",
		"## Defect\nTODO\n## Scope\n<!-- what? -->\n## Depends on\n_No response_\n":    "||",
		"# Scope\nx\n```\n## Defect\nx\n```\n> ## Defect\n> x\n":                       "||",
		"## Defect\na\n### Iteration 1 — carry-forward\n#### Scope\nx\n":               "a||",
	} {
		// What start adds must leave the headings' fields as they are.
		filled, err := Fill([]byte(text), Value{record.FieldSlug, "s"}, Value{record.FieldTarget, "main"})
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		for _, data := range []string{text, string(filled)} {
			b, err := Brief([]byte(data), "")
			if err != nil {
				t.Fatalf("%q: %v", data, err)
			}
			got := b.Get(record.FieldDefect) + "|" + b.Get(record.FieldSuccess) + "|" + b.Get(record.FieldScope)
			joined := ""
			for _, p := range b.Parts {
				joined += p.Text
			}
			if got != want || joined != data {
				t.Errorf("%q: got %q from %q, want %q", data, got, joined, want)
			}
		}
	}
}

func TestHeadingsAreProseInADescribedBrief(t *testing.T) {
	text := []byte(
		"- Defect: a\n- Success criterion: b\n- Scope: c\n\n## Acceptance\n\nAsk Sam.\n\n## Target\n\nPhones\n",
	)
	got, err := Brief(text, "")
	want, _ := BriefWithoutHeadings(text, "")
	if err != nil || !reflect.DeepEqual(got, want) || got.Acceptance != "" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestReplaceAHeadingField(t *testing.T) {
	text, err := Replace([]byte("## Defect\na\n## Depends on\n#1\n"), Value{record.FieldDependsOn, "x"})
	if want := "- **Depends on:** x\n\n## Defect\na\n"; err != nil || string(text) != want {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestANULIsNamedWithItsLine(t *testing.T) {
	_, err := Outline([]byte("# Tasks\r\n\r\nDraw \x00 it\r\n"))
	if err == nil || !strings.Contains(err.Error(), "line 3: it has a NUL") {
		t.Errorf("got %v", err)
	}
}
