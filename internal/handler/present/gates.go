package present

import (
	"fmt"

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
	return append(gates, reviewRows(v)...)
}

// reviewRows shows each review that no runner gave as a check that did not run, so that it is waived in the same way.
func reviewRows(v *load.View) []sheet.Gate {
	var rows []sheet.Gate
	add := func(role record.Role, waived *record.Note) {
		rows = append(rows, sheet.Gate{
			ID: record.GateID(role.ReviewName()), Result: record.Blocked, Waived: waived,
			Evidence: fmt.Sprintf("the %s (%s) has not reviewed this content", role, v.Snapshot.Runner(role)),
		})
	}
	for _, waiver := range verdict.Summary(v.Snapshot).WaivedReviews {
		add(waiver.Role, &waiver.Note)
	}
	if v.OwesReview() {
		for _, role := range verdict.OwedReviews(v.Snapshot) {
			add(role, nil)
		}
	}
	return rows
}
