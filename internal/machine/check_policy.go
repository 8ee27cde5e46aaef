package machine

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// checkRebuild sends a red gate or an impl finding back to a builder that is a
// runner, for as long as the budget lasts.
func checkRebuild(f *facts, _ Use) Verdict {
	if !f.Config.Driver.AutoIterate || !f.Runner(record.Builder).Unattended() {
		return pass
	}
	failed, impl := f.unwaived(record.Fail), f.open(record.Impl)
	if len(failed)+len(impl) == 0 {
		return pass
	}
	reason, state := Count(len(impl), "impl finding")+" to fix", record.AwaitingSignoff
	if len(failed) > 0 {
		reason, state = describeRed(failed), record.Built
	}
	if spent := f.Bundle.AutomaticRebuilds(); spent >= f.Config.Driver.MaxAutoIters {
		return Verdict{
			Status: Held, Reason: fmt.Sprintf("after %s: %s", Count(spent, "automatic rebuild"), reason), outcome: onBudgetSpent, state: state,
			Assignment: "Fix it yourself, clear or waive what is open, or send it back with guidance.",
			Command:    f.Command("signoff --iterate-do --reason WHAT"),
		}
	}
	return Verdict{Status: Owed, Reason: reason, outcome: onRebuild, Action: Archive, Assignment: "Archive the attempt and rebuild."}
}

// policyFindings are those that the configured policies raise.
func (f *facts) policyFindings() []record.Finding { return nil }
