package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func checkGates(f *facts, _ Use) Verdict {
	if missing := f.missingGates(); len(missing) > 0 {
		return Verdict{
			Status: Owed, Reason: "not yet run on this content: " + List(missing),
			Action: RunGates, Assignment: "Run the gates.",
		}
	}
	waive := func(rows []record.GateResult) string {
		return f.Command(fmt.Sprintf("clear %s --reason WHY", rows[0].ID))
	}
	if rows := f.unwaived(record.NoVerdict); len(rows) > 0 {
		return Verdict{
			Status: Failed, Reason: describeRed(rows), Action: RunGates,
			Assignment: "Mend the gate or its machine and run it again, or waive it: " + waive(rows),
		}
	}
	if rows := slices.Concat(f.unwaived(record.Fail), f.unwaived(record.Blocked)); len(rows) > 0 {
		return Verdict{
			Status: Held, Reason: describeRed(rows), Actor: Agent,
			Assignment: fmt.Sprintf("Commit a fix, or mend this machine and run %s. A person can waive the gate instead: %s",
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
		if row := f.Row(g); row == nil || !f.Landed && row.Result == record.Blocked && !slices.ContainsFunc(g.Needs, red) {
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

// unwaived returns the rows with a red result that stop the loop. An advisory
// gate does so only when it gives no verdict, which is never a pass.
func (f *facts) unwaived(result record.Result) []record.GateResult {
	return slices.DeleteFunc(slices.Clone(f.current.Gates.Rows), func(row record.GateResult) bool {
		return row.Result != result || !row.Gating && result != record.NoVerdict || f.waiver(row.ID) != nil
	})
}

// Waivable lists the red gates that stop the loop.
func Waivable(s *Snapshot) []record.GateResult {
	f := derive(s)
	return slices.Concat(f.unwaived(record.Fail), f.unwaived(record.NoVerdict), f.unwaived(record.Blocked))
}

func describeRed(rows []record.GateResult) string {
	verbs := map[record.Result]string{record.Fail: "failed", record.NoVerdict: "gave no verdict", record.Blocked: "did not run"}
	said := make([]string, len(rows))
	for i, row := range rows {
		if said[i] = fmt.Sprintf("gate %s %s", row.ID, verbs[row.Result]); row.Result != record.Blocked && row.Evidence != "" {
			said[i] += ": " + row.Evidence
		}
	}
	return strings.Join(said, "; ")
}

// JudgeRows is the verdict on a run of gates, whatever loop they belong to.
func JudgeRows(rows []record.GateResult) Verdict {
	var red []record.GateResult
	status := Held
	for _, row := range rows {
		if row.Result == record.NoVerdict {
			status = Failed
		}
		if row.Result == record.NoVerdict || row.Gating && row.Result.Red() {
			red = append(red, row)
		}
	}
	switch {
	case len(rows) == 0:
		return Verdict{Status: Pass, Reason: "no gate ran, because " + record.FileConfig + " defines none"}
	case len(red) == 0:
		return pass
	}
	return Verdict{Status: status, Reason: describeRed(red)}
}
