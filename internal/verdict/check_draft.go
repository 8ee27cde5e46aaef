package verdict

import (
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// FieldUnconfirmed marks a brief that the planner drafted and no person has read.
const FieldUnconfirmed record.Field = "Unconfirmed draft"

func checkConfirmed(f *facts) answer {
	if f.Brief.Get(FieldUnconfirmed) == "" {
		return checkWritten(f)
	}
	return answer{
		Status: Waiting, Reason: "the planner's draft of the brief is not confirmed",
		Assignment: fmt.Sprintf("Read %s/%s, correct what is wrong, then confirm it.", f.Dir(), record.FileBriefText),
		Command:    f.Command("complete --node " + string(NodePlanning)),
	}
}

// checkWritten holds a brief that was drafted from commits, if the policy wants one that a person wrote.
// An edit that leaves the draft's empty success criterion in place is not that.
func checkWritten(f *facts) answer {
	unwritten := f.Brief.Drafted() || f.Brief.Get(record.FieldSuccess) == record.NoCriterion
	if !unwritten || !f.Config.Policy.Plan.WrittenBrief || f.isHistory() {
		return checkScopeStated(f)
	}
	return answer{
		Status: Held,
		Reason: record.FileConfig + " demands a written brief, and this one was drafted from the commits",
		Assignment: fmt.Sprintf("Write the %s, and correct the %s and the %s, in %s/%s.",
			record.FieldSuccess, record.FieldDefect, record.FieldScope, f.Dir(), record.FileBriefText),
	}
}

// checkScopeStated holds a brief from an issue that gave no scope, if the policy asks for one.
func checkScopeStated(f *facts) answer {
	plan := f.Config.Policy.Plan
	demanded := plan.WrittenBrief || slices.Contains(plan.RequiredFields, record.FieldScope)
	if !demanded || f.Brief.Get(record.FieldScope) != record.NoScope || f.isHistory() {
		return pass
	}
	return answer{
		Status:     Held,
		Reason:     record.FileConfig + " demands a written Scope, and the brief states none",
		Assignment: fmt.Sprintf("Write the %s in %s/%s.", record.FieldScope, f.Dir(), record.FileBriefText),
	}
}
