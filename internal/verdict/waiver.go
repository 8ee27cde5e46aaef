package verdict

import (
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// saw reports whether a red row is the failure that a waiver's signer was shown.
// On the same content the line of evidence is enough, since another machine
// prints other things around it. On another base the output must agree too.
func (d decision) saw(row record.GateResult) bool {
	if len(d.Failures) == 0 {
		return true // Format 1 names only the gate, and so does a command that CI has yet to count.
	}
	now := row.Failure()
	return slices.ContainsFunc(d.Failures, func(seen record.Failure) bool {
		sameRun := seen.Content == now.Content && seen.Evidence == now.Evidence
		return seen.Gate == now.Gate && (sameRun || seen.Output == now.Output)
	})
}

// failuresOf picks the failures of the gates that a command on a forge waives.
func failuresOf(waived []record.GateID, all []record.Failure) []record.Failure {
	var failures []record.Failure
	for _, failure := range all {
		if slices.Contains(waived, failure.Gate) {
			failures = append(failures, failure)
		}
	}
	return failures
}

// Waived returns the failures that a command on a forge is for. One that CI has not counted before is for today's.
func Waived(s *Snapshot, d *record.Decision) []record.Failure {
	if len(d.Failures) > 0 || len(d.Waives) == 0 {
		return d.Failures
	}
	var today []record.Failure
	for _, row := range s.Current().Gates.Rows {
		today = append(today, row.Failure())
	}
	return failuresOf(d.Waives, today)
}

// lapsedWaivers explains each gate that stops the loop although someone has waived it.
func (f *facts) lapsedWaivers() []string {
	var notes []string
	for _, row := range f.current.Gates.Rows {
		if !Stops(row) || f.waiver(row) != nil {
			continue
		}
		d := f.decisions.last(func(d decision) bool { return slices.Contains(d.Waives, row.ID) && !d.saw(row) })
		if d != nil {
			notes = append(notes, fmt.Sprintf("the waiver of gate %s by %s was for another failure", row.ID, d.By))
		}
	}
	return notes
}
