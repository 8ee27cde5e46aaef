package present

import (
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// gateRows returns the gates that ran on the content at hand.
func gateRows(v *load.View) []sheet.Gate {
	waived := map[record.GateID]*record.Note{}
	for _, w := range verdict.Summary(v.Snapshot).Waivers {
		waived[w.Gate] = &w.Note
	}
	var gates []sheet.Gate
	for _, row := range v.Snapshot.Current().Gates.Rows {
		g := sheet.Gate{
			ID: row.ID, Command: row.Cmd, Result: row.Result, Evidence: row.Evidence,
			Advisory: !row.Gating && !verdict.Stops(row), Waived: waived[row.ID],
		}
		if row.Result != record.Pass {
			g.Output = row.Tail
		}
		gates = append(gates, g)
	}
	return gates
}
