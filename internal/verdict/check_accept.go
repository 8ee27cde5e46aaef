package verdict

import (
	"reflect"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func checkSummary(f *facts, _ Use) Verdict {
	v := Verdict{Status: Owed, Reason: "the summary is not up to date", Action: Summarize, Assignment: "Write the summary."}
	switch summary := f.Bundle.Summary; {
	case f.current.Attempt == nil && len(f.Change) > 0 && f.Item == nil && !f.Landed:
		v.Action = RecordAttempt
		return v
	case len(f.Bundle.Damaged) > 0:
		v.Reason = f.Bundle.Damaged[0].Error()
		return v
	case summary == nil:
		return v
	case f.Landed:
		return pass
	case summary.Basis != f.basis() || !f.BriefTakenIn():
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

func checkFindings(f *facts, _ Use) Verdict {
	open := slices.Concat(f.open(record.Impl), f.open(record.Human))
	if len(open) == 0 {
		return pass
	}
	return Verdict{
		Status: Waiting, Reason: Count(len(open), "open finding"),
		Assignment: "Clear each finding with a reason, or send the change back.",
		Command:    f.Command("clear " + string(open[0].ID) + " --reason WHY"),
	}
}

func checkAccept(f *facts, _ Use) Verdict {
	if f.Runner(record.Builder) == record.Stub {
		return Verdict{Status: Waiting, Reason: "the rehearsal got as far as sign-off", Assignment: "Nothing of it is kept. Run the loop without --rehearse."}
	}
	if f.rehearsed() {
		return Verdict{Status: Held, Reason: "a stub did some of this work, so it cannot be accepted", Assignment: "Run the loop without --rehearse."}
	}
	if f.accept() != nil {
		return pass
	}
	return Verdict{
		Status: Waiting, Reason: "nobody has accepted this content",
		Assignment: "Read the change and its summary (" + f.Command("show") + "), then decide.",
		Command:    f.Command("signoff --accept"),
	}
}

func (f *facts) rehearsed() bool {
	return f.current.Attempt != nil && f.current.Attempt.Runner == record.Stub ||
		slices.ContainsFunc(f.current.Reviews, func(r *record.Review) bool { return r.Runner == record.Stub })
}

// Acceptable reports whether an accept is all that the loop lacks. This is
// rule C6 as a writer applies it; State applies it again on every read.
func (p Position) Acceptable() bool {
	return p.asks || p.Node == NodeApproval && p.Status == Waiting && len(p.Open()) == 0
}
