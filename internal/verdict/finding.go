package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// deriveFindings applies the clearances to every finding that today's records
// raise, and puts those that block first.
func (f *facts) deriveFindings() []record.Finding {
	raised := slices.Concat(gateFindings(f.current.Gates), reviewFindings(f.current.Reviews), f.findingsBehindWaivers())
	if f.Bundle.Deferred != nil {
		raised = append(raised, f.Bundle.Deferred.Findings...)
	}
	switch {
	case !f.isHistory():
		raised = slices.Concat(raised, f.guardFindings(), f.policyFindings(), f.attemptFindings())
	case f.Bundle.Summary != nil:
		// Today's policy did not judge it; what the policy of its day raised is on record.
		raised = append(raised, f.Bundle.Summary.Findings...)
	}
	if f.needsNoChange() {
		raised = append(raised, record.NewFinding(
			"policy:no-change",
			"",
			record.Standing,
			fmt.Sprintf(
				"The brief needs no change (%s). Accepting confirms that.",
				f.Brief.NoChange,
			),
			record.FileBriefText,
		))
	}
	var findings []record.Finding
	seen := make(map[record.FindingID]bool, len(raised))
	for _, finding := range raised {
		if seen[finding.ID] {
			continue
		}
		seen[finding.ID] = true
		finding.Open, finding.Cleared = true, nil
		if d := f.clearance(finding); d != nil {
			finding.Open, finding.Cleared = false, &d.Note
		}
		findings = append(findings, finding)
	}
	rank := func(finding record.Finding) int {
		return slices.Index([]record.FindingKind{record.Impl, record.Human, record.Standing}, finding.Kind)
	}
	slices.SortStableFunc(findings, func(a, b record.Finding) int { return rank(a) - rank(b) })
	return findings
}

func gateFindings(gates *record.Gates) []record.Finding {
	var findings []record.Finding
	for _, row := range gates.Rows {
		source := record.Source("gate:" + row.ID)
		// Most changes leave red-green nothing to prove, so as mere evidence it asks nothing of a person.
		isQuiet := row.IsEvidence() && config.Builtin(row.Builtin) == config.RedGreen
		if row.Result == record.Unverifiable && !isQuiet {
			text := fmt.Sprintf("Gate %s could not verify the change: %s", row.ID,
				cmp.Or(row.Evidence, "it gave no reason"))
			findings = append(findings, record.NewFinding(source, "unverifiable", record.Human, text, record.FileGates))
		}
		findings = append(findings, FlakyFindings(row)...)
		for _, found := range row.Findings {
			findings = append(findings, found.Raise(row.ID))
		}
	}
	return findings
}

// FlakyFindings returns what a gating gate raises by failing and then passing: a finding
// for each test that did so, or one for the gate if it names none.
func FlakyFindings(row record.GateResult) []record.Finding {
	if row.Flaky == "" || !row.Gating || row.Result.Red() {
		return nil
	}
	var findings []record.Finding
	add := func(key, text string) {
		source := record.Source("gate:" + row.ID)
		findings = append(findings, record.NewFinding(source, key, record.Human, text, record.FileGates))
	}
	for _, test := range row.FailedTests {
		text := fmt.Sprintf("Test %s is flaky: in gate %s it failed, then passed on the same content", test, row.ID)
		add("flaky "+test, text)
	}
	if len(findings) == 0 {
		add("flaky", fmt.Sprintf("Gate %s is flaky: it failed (%s), then passed on the same content (%s)",
			row.ID, row.Flaky, row.Evidence))
	}
	return findings
}

func reviewFindings(reviews []*record.Review) []record.Finding {
	var findings []record.Finding
	for _, r := range reviews {
		keys := remarkKeys{format: r.Format, given: map[string]int{}}
		add := func(kind record.FindingKind, text, evidence string) {
			key := keys.next(kind, text, evidence)
			finding := record.NewFinding(record.Source(r.Role.ReviewName()), key, kind, text,
				cmp.Or(evidence, record.ReviewFile(r.Role)))
			finding.Location = record.LocationIn(evidence)
			finding.AboutPlan = r.Role == record.PlanReviewer
			findings = append(findings, finding)
		}
		for _, row := range r.Verdicts {
			if row.Verdict == record.VerdictFail || row.Verdict == record.VerdictNeedsHuman {
				add(verdictKind(row), fmt.Sprintf("%s %s: %s", row.Element.Label(), row.Verdict, row.Basis), "")
			}
		}
		for _, remark := range r.Findings {
			if r.Role == record.PlanReviewer {
				remark.Kind = record.Human // No rebuild mends a plan.
			}
			add(remark.Kind, remark.Text, remark.Evidence)
		}
	}
	return findings
}

func verdictKind(row record.VerdictRow) record.FindingKind {
	switch {
	case row.Element == record.Validation && row.Verdict == record.VerdictNeedsHuman:
		return record.Standing
	case row.Verdict == record.VerdictNeedsHuman, row.Element == record.Validation, row.Element == "C1":
		// A rebuild cannot mend the brief, or its fitness to purpose.
		return record.Human
	}
	return record.Impl
}

// open returns the open findings of a kind.
func (f *facts) open(kind record.FindingKind) []record.Finding {
	return slices.DeleteFunc(
		slices.Clone(f.findings),
		func(finding record.Finding) bool { return !finding.Open || finding.Kind != kind },
	)
}
