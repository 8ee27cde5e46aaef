package intake

import (
	"strings"
	"testing"
)

func TestAWavePlanIsReadAsPeopleTypeIt(t *testing.T) {
	const (
		tasks = "### Task 1: A\n### Task 2: B\n## Waves\n"
		plan  = "| Wave | Tasks |\n|---|---|\n| 1 | 1 |\n| 2 | 2 |\n"
		other = "| Wave | Tasks |\n|---|---|\n| 9 | 1-2 |\n"
	)
	for name, text := range map[string]string{
		"clean":                 plan,
		"CRLF":                  strings.ReplaceAll(plan, "\n", "\r\n"),
		"no-break spaces":       strings.ReplaceAll(plan, " ", "\u00a0"),
		"no last line end":      strings.TrimSpace(plan),
		"amid sentences":        "The order:\n" + plan + "That is all.\n",
		"above a break":         plan + "---\n",
		"in a list":             "- The order:\n\n  " + strings.ReplaceAll(plan, "\n", "\n  "),
		"a rule that is narrow": strings.Replace(plan, "|---|---|", "|---|", 1),
		"an escaped pipe":       "| Why | Wave | Tasks |\n|-|-|-|\n| a \\| b | 1 | 1 |\n| c | 2 | 2 |\n",
		"an empty first cell":   "| Why | Wave | Tasks |\n|-|-|-|\n| a | 1 | 1 |\n| | 2 | 2 |\n",
		"after another table":   "| a | b |\n|-|-|\n| c | d |\n\n" + plan,
		"after one in code":     "```\n" + other + "```\n" + plan,
		"after one in comment":  "<!--\n" + other + "-->\n" + plan,
		"after one in a quote":  "> " + strings.ReplaceAll(other, "\n", "\n> ") + "\n\n" + plan,
	} {
		if got, want := outlineOf(tasks+text), "t1@1 A|||; t2@2 B|||"; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestATableThatIsNearlyAllPaddingIsText(t *testing.T) {
	const side = 200
	text := strings.Repeat("|a", side) + "\n" + strings.Repeat("|-", side) + "\n" + strings.Repeat("|b\n", side)
	if found := tables(scan(text)); len(found) > 0 {
		t.Errorf("%d bytes became %d rows of %d cells", len(text), len(found[0].rows), len(found[0].header))
	}
}
