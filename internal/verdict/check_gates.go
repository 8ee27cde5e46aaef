package verdict

import (
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func checkGates(f *facts, _ Use) answer {
	if missing := f.missingGates(); len(missing) > 0 {
		return answer{
			Status: Owed, Reason: "not yet run on this content: " + phrase.List(missing),
			Action: RunGates, Assignment: "Run the gates.",
		}
	}
	waive := func(rows []record.GateResult) string {
		return f.Command(fmt.Sprintf("clear %s --reason WHY", rows[0].ID))
	}
	if rows := f.unwaived(record.NoVerdict); len(rows) > 0 {
		return answer{
			Status: Failed, Reason: describeRed(rows), Action: RunGates,
			Assignment: "Mend the gate or its machine and run it again, or waive it: " + waive(rows),
		}
	}
	if rows := slices.Concat(f.unwaived(record.Fail), f.unwaived(record.Blocked)); len(rows) > 0 {
		return answer{
			Status: Held,
			Reason: describeRed(rows),
			Actor:  Agent,
			Assignment: fmt.Sprintf(
				"Commit a fix, or mend this machine and run %s. A person can waive the gate instead: %s",
				f.Command("gates "+string(rows[0].ID)), waive(rows)),
		}
	}
	return pass
}

// missingGates lists the gates with no current row. A blocked row lasts only
// while one of its needs is red.
func (f *facts) missingGates() []record.GateID {
	red := func(id record.GateID) bool {
		row := f.current.Gates.Row(id)
		return row != nil && row.Result.Red()
	}
	var missing []record.GateID
	for _, g := range f.Gates {
		row := f.Row(g)
		if row == nil || !f.isHistory() && row.Result == record.Blocked && !slices.ContainsFunc(g.Needs, red) {
			missing = append(missing, g.ID)
		}
	}
	return missing
}

// gatesToRun leaves out the gates that failed: a failure is never retried unasked.
func (f *facts) gatesToRun() []record.GateID {
	ids := f.missingGates()
	for _, row := range f.unwaived(record.NoVerdict) {
		ids = append(ids, row.ID)
	}
	return ids
}
