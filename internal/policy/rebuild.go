package policy

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func (l *Loop) impl() []record.Finding {
	return l.open(func(f record.Finding) bool { return f.Kind == record.Impl })
}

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
	switch unless := l.Config.Policy.AutoIterate.Unless; {
	case len(l.Failed)+len(l.impl()) == 0:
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
	if cmp.Or(len(l.Failed)-len(last.Gates), len(l.impl())-len(last.Findings)) < 0 {
		return Proceed
	}
	return escalate("the faults are not going down after " + rebuilds(done))
}

// SizeSignal says that the change, or its number of rounds, shows that the work should be split.
type SizeSignal struct{}

// Judge implements Policy.
func (SizeSignal) Judge(l *Loop) Verdict {
	c := l.Config.Policy.SizeSignal
	if !watched(c, l.runner(record.Builder)) {
		return Proceed
	}
	var signs []string
	sign := func(n, limit int, format string) {
		if limit > 0 && n >= limit {
			signs = append(signs, fmt.Sprintf(format, n))
		}
	}
	sign(len(sizeOf(c, l.Change)), c.Files, "it changes %d files")
	sign(l.Lines, c.Lines, "it changes %d lines")
	sign(ChargedRounds(l.Iterations), c.Rounds, "it has been sent back %d times")
	if len(signs) == 0 {
		return Proceed
	}
	why := strings.Join(signs, ", and ")
	f := record.NewFinding("policy:size-signal", "", record.Human, "The work is too big for one loop: "+why, record.FileBriefText)
	return l.raise(f, Hold{Reason: "not rebuilt, because " + why, Escalates: true, Assignment: "Split it, or send the brief back.", Command: "split"})
}

func watched(c config.SizeSignal, builder record.Runner) bool {
	return c.ManualBuilder || builder.Unattended()
}

func sizeOf(c config.SizeSignal, change record.Change) record.Change {
	return slices.DeleteFunc(slices.Clone(change), func(f record.FileChange) bool { return c.Ignore.Match(f.Path) })
}

// ToCount lists the files whose lines make up Inputs.Lines: none when the count could change nothing.
func ToCount(c config.SizeSignal, builder record.Runner, change record.Change) record.Change {
	if c.Lines == 0 || !watched(c, builder) {
		return nil
	}
	if files := sizeOf(c, change); c.Files == 0 || len(files) < c.Files {
		return files
	}
	return nil
}

// ChangedLines counts the lines that only one of two texts has. Their order
// is ignored, so no diff algorithm enters a verdict and a move is not size.
func ChangedLines(before, after []byte) int {
	if bytes.IndexByte(before, 0) >= 0 || bytes.IndexByte(after, 0) >= 0 {
		return 0
	}
	balance, changed := map[string]int{}, 0
	for line := range strings.Lines(string(before)) {
		balance[line]--
	}
	for line := range strings.Lines(string(after)) {
		balance[line]++
	}
	for _, n := range balance {
		changed += max(n, -n)
	}
	return changed
}

// ChargedRounds counts the attempts since the last new plan that were sent
// back for a fault of their own.
func ChargedRounds(iterations []*record.CarryForward) int {
	rounds := 0
	for _, c := range iterations {
		if c.Token == record.TokenIteratePlan {
			rounds = 0
		} else if !c.HostFault {
			rounds++
		}
	}
	return rounds
}

// HostFault reports whether the machine, and not the change, spoilt the attempt in hand.
func HostFault(l *Loop) bool {
	if l.Attempt != nil && len(l.Attempt.ConfirmedMissing) > 0 {
		return true
	}
	return len(l.Failed)+len(l.impl()) == 0 && slices.ContainsFunc(l.Gates.Rows, func(row record.GateResult) bool {
		return row.Result == record.NoVerdict || row.Gating && (row.Result == record.Unverifiable || row.Flaky != "")
	})
}
