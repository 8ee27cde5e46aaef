package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Stops is the one rule for a red row: a gating gate that did not pass, or any
// gate that gave no verdict, which is never a pass.
func Stops(row record.GateResult) bool {
	return row.Result == record.NoVerdict || row.Gating && row.Result.Red()
}

// Row returns the row that a gate recorded for today's content and definition, or nil.
func (s *Snapshot) Row(g Gate) *record.GateResult {
	row := s.Bundle.Gates.Row(g.ID)
	switch {
	case row == nil || row.Definition != g.Digest:
		return nil
	case row.Tree == s.Tree, g.InputsDigest != "" && row.Inputs == g.InputsDigest:
		return row
	}
	return nil
}

// RecordedGate returns a gate as its row describes it, for a loop that today's policy never judged.
func RecordedGate(row record.GateResult) Gate {
	gate := config.Gate{ID: row.ID, Cmd: row.Cmd, Tier: row.Tier, Gating: &row.Gating}
	gate.Builtin = config.Builtin(row.Builtin)
	return Gate{Gate: gate, Digest: row.Definition, InputsDigest: row.Inputs}
}

// unwaived returns the current rows with a result that stop the loop.
func (f *facts) unwaived(result record.Result) []record.GateResult {
	var rows []record.GateResult
	for _, row := range f.current.Gates.Rows {
		if row.Result == result && Stops(row) && f.waiver(row) == nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// Waivable lists the red gates that stop the loop.
func Waivable(s *Snapshot) []record.GateResult {
	f := derive(s)
	return slices.Concat(f.unwaived(record.Fail), f.unwaived(record.NoVerdict), f.unwaived(record.Blocked))
}

func describeRed(rows []record.GateResult) string {
	verbs := map[record.Result]string{
		record.Fail: "failed", record.NoVerdict: "gave no verdict", record.Blocked: "did not run",
	}
	parts := make([]string, len(rows))
	for i, row := range rows {
		parts[i] = fmt.Sprintf("gate %s %s", row.ID, verbs[row.Result])
		if row.Result != record.Blocked && row.Evidence != "" {
			parts[i] += ": " + row.Evidence
		}
	}
	return strings.Join(parts, "; ")
}

// OfRows is the verdict on a run of gates, whatever loop they belong to.
func OfRows(rows []record.GateResult) Verdict {
	red := slices.DeleteFunc(slices.Clone(rows), func(row record.GateResult) bool { return !Stops(row) })
	switch {
	case len(rows) == 0:
		return alone(Pass, "no gate ran, because "+record.FileConfig+" defines none")
	case len(red) == 0:
		return alone(Pass, "")
	case slices.ContainsFunc(red, func(row record.GateResult) bool { return row.Result == record.NoVerdict }):
		return alone(Failed, describeRed(red))
	}
	return alone(Held, describeRed(red))
}

// SumUp gives one result for all the gates of another repository, the worst, with its evidence.
func SumUp(rows []record.GateResult) (record.Result, string) {
	if len(rows) == 0 {
		return record.Unverifiable, "it defines no gate"
	}
	for _, result := range []record.Result{record.NoVerdict, record.Fail, record.Blocked, record.Unverifiable} {
		i := slices.IndexFunc(rows, func(row record.GateResult) bool {
			return row.Result == result && (Stops(row) || row.Gating)
		})
		if i < 0 {
			continue
		}
		evidence := fmt.Sprintf("gate %s: %s", rows[i].ID, rows[i].Evidence)
		if result == record.Blocked {
			return record.Fail, evidence
		}
		return result, evidence
	}
	return record.Pass, phrase.Count(len(rows), "gate") + " run, none red"
}

// Regressed reports whether a gate fails today that was not red in a landed loop's recorded rows.
func Regressed(today record.GateResult, recorded *record.Gates) bool {
	then := recorded.Row(today.ID)
	return today.Result == record.Fail && (then == nil || !then.Result.Red())
}

// Regressions is the verdict on running a landed loop's gates again.
func Regressions(today []record.GateResult, recorded *record.Gates) Verdict {
	var silent, regressed []record.GateID
	for _, row := range today {
		if row.Result == record.NoVerdict {
			silent = append(silent, row.ID)
		} else if Stops(row) && Regressed(row, recorded) {
			regressed = append(regressed, row.ID)
		}
	}
	switch {
	case len(silent) > 0:
		return alone(Failed, "no verdict from "+phrase.List(silent))
	case len(regressed) > 0:
		return alone(Held, phrase.Count(len(regressed), "regression")+": "+phrase.List(regressed))
	case len(today) == 0:
		return OfRows(nil)
	}
	return alone(Pass, "no regression in a gating gate")
}

// GateIDs lists the gates that apply to the loop.
func (s *Snapshot) GateIDs() []record.GateID {
	ids := make([]record.GateID, len(s.Gates))
	for i, g := range s.Gates {
		ids[i] = g.ID
	}
	return ids
}
