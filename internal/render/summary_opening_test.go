package render_test

import (
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

func TestTheSummaryOpensWithWhatIsProven(t *testing.T) {
	at := record.Location{Path: "add_test.go", Line: 7}
	gone := record.NewGateFinding(record.Human, "TestAdd now fails", at, "add")
	text := string(render.Summary(&record.Bundle{
		Summary: &record.Summary{Loop: "add/change", Findings: []record.Finding{gone.Raise("base-tests")}},
		Gates: &record.Gates{Rows: []record.GateResult{
			{ID: "test", Tier: "T3", Result: record.Pass},
			{ID: "base-tests", Tier: "T3", Result: record.Pass, Findings: []record.GateFinding{gone}},
			{ID: "e2e", Tier: "T3", Result: record.NoVerdict, Evidence: "timed out"},
			{ID: record.AcceptanceGate, Tier: "C4", Result: record.Pass},
		}},
	}))
	const want = "# Summary of `add`\n\n**Proven:**\n\n" +
		"- `test` passed.\n- The brief's acceptance command passes.\n\n**Not proven:**\n\n" +
		"- `base-tests` raised 1 finding at `add_test.go:7` — TestAdd now fails\n" +
		"- `e2e` gave no verdict — timed out\n" +
		"- Section 6 has 1 finding for a person to settle.\n\n## 1. Spec\n"
	if !strings.HasPrefix(text, want) || !strings.Contains(text, "## 3. Correctness\n\n- `test`") {
		t.Error(text)
	}
}
