package render_test

import (
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

func TestSectionSevenAgreesWithTheOpening(t *testing.T) {
	b := bundle(usual)
	found := []record.GateFinding{record.NewGateFinding(record.Human, "a test is gone", record.Location{})}
	b.Gates.Rows = []record.GateResult{
		{ID: "lint", Result: record.Pass, Flaky: "it failed"}, {ID: "test", Result: record.Pass, Findings: found},
	}
	_, section, _ := strings.Cut(string(render.Summary(b)), "## 7. ")
	section, _, _ = strings.Cut(section, "## 8. ")
	for _, want := range []string{
		"Proven by gates: `lint`\n", "`lint` also failed once", "`test` raised 1 finding", "no acceptance command ran",
	} {
		if !strings.Contains(section, want) {
			t.Errorf("it lacks %q:\n%s", want, section)
		}
	}
}
