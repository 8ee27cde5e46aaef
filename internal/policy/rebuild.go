package policy

import (
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// fixableFindings returns the open findings that a rebuild can fix.
func (l *Loop) fixableFindings() []record.Finding {
	return l.openFindings(func(f record.Finding) bool { return f.Kind == record.Impl })
}

// hasFixableFault reports whether a rebuild has a failed gate or a finding to work on.
func (l *Loop) hasFixableFault() bool { return len(l.Failed) > 0 || len(l.fixableFindings()) > 0 }

// escalate stops automatic rebuilds, and hands the loop to a person.
func escalate(reason string) Verdict {
	return Verdict{Hold: &Hold{
		Reason: reason, Escalates: true, Command: "signoff --iterate-do --reason WHAT",
		Assignment: "Fix it yourself, clear or waive what is open, or send it back with guidance.",
	}}
}

func rebuilds(n int) string {
	if n == 1 {
		return "1 automatic rebuild"
	}
	return fmt.Sprintf("%d automatic rebuilds", n)
}

// AutoIterate asks whether the attempt goes back to the builder with nobody's
// say. A human finding does not stop that: it is kept for sign-off.
type AutoIterate struct{}

// Judge implements Policy.
func (AutoIterate) Judge(l *Loop) Verdict {
	notDue := func(reason string) Verdict { return Verdict{Hold: &Hold{Reason: reason}} }
	unless := l.Config.Policy.AutoIterate.Unless
	switch {
	case !l.hasFixableFault():
		return notDue("there is nothing that a rebuild can fix")
	case !l.Config.Driver.AutoIterate:
		return notDue("auto_iterate is off")
	case !l.runner(record.Builder).Unattended():
		return notDue("the builder is not a runner")
	case len(unless) > 0 && unless.Holds(l.Brief):
		return notDue("the brief rules out automatic rebuilds")
	case l.AutomaticRebuilds() >= l.Config.Driver.MaxAutoIters:
		return escalate("after " + rebuilds(l.AutomaticRebuilds()))
	}
	return Proceed
}

// Convergence stops rebuilding when the faults are not going down.
type Convergence struct{}

// Judge implements Policy.
func (Convergence) Judge(l *Loop) Verdict {
	after, done := l.Config.Policy.Convergence.After, l.AutomaticRebuilds()
	if after == 0 || done < after {
		return Proceed
	}
	// Reviews wait for green gates, so a gate that is mended is progress whatever they then find.
	last := l.Iterations[len(l.Iterations)-1]
	red := len(slices.DeleteFunc(slices.Clone(last.Gates), record.GateResult.IsEvidence))
	if red == 0 && len(last.Gates) > 0 && len(last.Findings) == 0 {
		return Proceed // That round only passed on evidence, so it had no faults to compare with.
	}
	fewerGates := len(l.Failed) < red
	fewerFindings := len(l.Failed) == red && len(l.fixableFindings()) < len(last.Findings)
	if fewerGates || fewerFindings {
		return Proceed
	}
	return escalate("the faults are not going down after " + rebuilds(done))
}
