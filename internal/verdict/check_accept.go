package verdict

import (
	"reflect"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func checkSummary(f *facts, _ Use) answer {
	v := answer{
		Status:     Owed,
		Reason:     "the summary is not up to date",
		Action:     Summarize,
		Assignment: "Write the summary.",
	}
	summary := f.Bundle.Summary
	switch {
	case f.Subject == OpenLoop && f.current.Attempt == nil && len(f.Change) > 0:
		v.Action = RecordAttempt
		return v
	case len(f.Bundle.Damaged) > 0:
		v.Reason = f.Bundle.Damaged[0].Error()
		return v
	case summary == nil:
		return v
	case f.isHistory():
		return pass
	case !f.IsChange(summary.Change) || summary.Basis != f.basis(summary.Change) || !f.BriefTakenIn():
		return v
	}
	return pass
}

// BriefTakenIn reports whether brief.json says what brief.md does.
func (s *Snapshot) BriefTakenIn() bool {
	if s.Brief == nil {
		return true
	}
	stored := s.Bundle.Brief
	if stored == nil {
		return false
	}
	fresh := *s.Brief
	fresh.Header = stored.Header
	if reflect.DeepEqual(&fresh, stored) {
		return true
	}
	// JSON does not tell an empty list from none.
	a, errA := record.Encode(&fresh)
	b, errB := record.Encode(stored)
	return errA == nil && errB == nil && slices.Equal(a, b)
}

func checkFindings(f *facts, _ Use) answer {
	open := slices.Concat(f.open(record.Impl), f.open(record.Human))
	if len(open) == 0 {
		return pass
	}
	clearing := func(i int) string { return f.Command("clear " + string(open[i].ID) + " --reason WHY") }
	v := answer{
		Status: Waiting, Reason: phrase.Count(len(open), "open finding"),
		Assignment: "Clear each finding with a reason, or send the change back.", Command: clearing(0),
	}
	if i := slices.IndexFunc(open, f.fromFailedGate); i >= 0 {
		v.Assignment = "A gate failed, so the change may have broken something. If it has, commit a fix.\n" +
			"Only if that failure is meant, clear it: " + clearing(i)
		v.Command = f.Command("next")
	}
	return v
}

// fromFailedGate reports whether a finding is the word of a gate that failed and was not waived, as
// base-tests does on a regression without stopping the loop.
func (f *facts) fromFailedGate(finding record.Finding) bool {
	return slices.ContainsFunc(f.current.Gates.Rows, func(row record.GateResult) bool {
		return row.Result == record.Fail && f.waiver(row) == nil && finding.Source == record.Source("gate:"+row.ID)
	})
}

func checkAccept(f *facts, _ Use) answer {
	if f.Runner(record.Builder) == record.Stub {
		return answer{
			Status:     Waiting,
			Reason:     "the rehearsal got as far as sign-off",
			Assignment: "Nothing of it is kept. Run the loop without --rehearse.",
		}
	}
	if f.rehearsed() {
		return answer{
			Status:     Held,
			Reason:     "a stub did some of this work, so it cannot be accepted",
			Assignment: "Run the loop without --rehearse.",
		}
	}
	if f.accept() != nil {
		return pass
	}
	return answer{
		Status: Waiting, Reason: f.awaitAccepts(),
		Assignment: "Read the change (" + f.Command("diff") + "), then decide.",
		Command:    f.Command(acceptWords),
	}
}

func (f *facts) rehearsed() bool { return Rehearsed(f.current) }

// Rehearsed reports whether a stub did any of a bundle's work.
func Rehearsed(b *record.Bundle) bool {
	if b.Attempt != nil && b.Attempt.Runner == record.Stub {
		return true
	}
	return slices.ContainsFunc(b.Reviews, func(r *record.Review) bool { return r.Runner == record.Stub })
}
