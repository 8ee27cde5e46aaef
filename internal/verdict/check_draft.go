package verdict

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// FieldUnconfirmed marks a brief that the planner drafted and no person has read.
const FieldUnconfirmed record.Field = "Unconfirmed draft"

func checkConfirmed(f *facts) answer {
	if f.Brief.Get(FieldUnconfirmed) == "" {
		return pass
	}
	return answer{
		Status: Waiting, Reason: "the planner's draft of the brief is not confirmed",
		Assignment: fmt.Sprintf("Read %s/%s, correct what is wrong, then confirm it.", f.Dir(), record.FileBriefText),
		Command:    f.Command("complete --node " + string(NodePlanning)),
	}
}
