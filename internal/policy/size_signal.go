package policy

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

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
	sign(len(countedFiles(c, l.Change)), c.Files, "it changes %d files")
	sign(l.Lines, c.Lines, "it changes %d lines")
	sign(ChargedRounds(l.Iterations), c.Rounds, "it has been sent back %d times")
	if len(signs) == 0 {
		return Proceed
	}
	why := strings.Join(signs, ", and ")
	f := record.NewFinding("policy:size-signal", "", record.Human, "The work is too big for one loop: "+why,
		record.FileBriefText)
	return l.raise(
		f,
		Hold{
			Reason:     "not rebuilt, because " + why,
			Escalates:  true,
			Assignment: "Split it, or send the brief back.",
			Command:    "split",
		},
	)
}

// watched reports whether the signal applies to a builder's work.
func watched(c config.SizeSignal, builder record.Runner) bool {
	return c.ManualBuilder || builder.Unattended()
}

// countedFiles leaves out the files that the config ignores.
func countedFiles(c config.SizeSignal, change record.Change) record.Change {
	return slices.DeleteFunc(slices.Clone(change), func(f record.FileChange) bool { return c.Ignore.Match(f.Path) })
}

// ToCount lists the files whose lines make up Inputs.Lines: none when the count could change nothing.
func ToCount(c config.SizeSignal, builder record.Runner, change record.Change) record.Change {
	if c.Lines == 0 || !watched(c, builder) {
		return nil
	}
	if files := countedFiles(c, change); c.Files == 0 || len(files) < c.Files {
		return files
	}
	return nil
}

// ChangedLines counts the lines that only one of two texts has. Their order
// is ignored, so no diff algorithm enters a verdict and a moved line counts
// for nothing. A binary file has no lines.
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

// HostFault reports whether the host, and not the change, spoilt the attempt in hand.
func HostFault(l *Loop) bool {
	if l.Attempt != nil && len(l.Attempt.ConfirmedMissing) > 0 {
		return true
	}
	if l.hasFixableFault() {
		return false
	}
	return slices.ContainsFunc(l.Gates.Rows, func(row record.GateResult) bool {
		return row.Result == record.NoVerdict || row.Gating && (row.Result == record.Unverifiable || row.Flaky != "")
	})
}
