package verdict

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// untoldEvidence returns the failed built-in gates that hold nothing, if a builder is yet to hear of them. It hears
// once in a loop, and only of its own attempt, before any review: the change may be meant to alter what is tested.
func (f *facts) untoldEvidence() []record.GateResult {
	attempt, summary := f.current.Attempt, f.Bundle.Summary
	told := slices.ContainsFunc(f.Bundle.Iterations, func(c *record.CarryForward) bool {
		return slices.ContainsFunc(c.Gates, record.GateResult.IsEvidence)
	})
	pastGates := len(f.current.Reviews) > 0 || summary != nil && f.IsContent(summary.Binding)
	if told || pastGates || attempt == nil || !attempt.Runner.Unattended() || len(f.missingGates()) > 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.current.Gates.Rows), func(row record.GateResult) bool {
		return !row.IsEvidence() || row.Result != record.Fail
	})
}

// tellBuilder sends untold evidence back to the builder, if an automatic rebuild is allowed. It never escalates.
func (f *facts) tellBuilder() answer {
	loop := f.policyLoop()
	loop.Failed = f.untoldEvidence()
	if len(loop.Failed) == 0 || (policy.AutoIterate{}).Judge(loop).Hold != nil {
		return pass
	}
	return answer{
		Status: Owed, Reason: describeRed(loop.Failed), outcome: onRebuild, Action: Archive,
		Assignment: "Archive the attempt, and show the builder what its tests prove.",
	}
}

// addEvidence gives the builder the untold evidence, along with whatever else sends the attempt back.
func (f *facts) addEvidence(c *record.CarryForward) {
	rows := f.untoldEvidence()
	if len(rows) == 0 || !c.Automatic() {
		return
	}
	var (
		ids   []record.GateID
		found []string
	)
	for _, row := range rows {
		ids = append(ids, row.ID)
		for _, finding := range row.Findings {
			found = append(found, finding.Text)
		}
	}
	advice := "The tests may not prove this change: see " + phrase.List(ids) + ". Mend the code or the tests. " +
		"If the brief asks for exactly this, change nothing and say why in your notes."
	c.Gates, c.Reason = append(c.Gates, rows...), strings.Join(append([]string{advice}, found...), "\n\n")
}
