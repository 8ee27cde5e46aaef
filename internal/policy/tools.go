package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Tools lists those that a brief declares: any in backticks, and any entry that is just the id of a doctor check.
func Tools(b *record.Brief, doctor config.Doctor) []string {
	tools := slices.Clone(b.Tools)
	isSeparator := func(c rune) bool { return strings.ContainsRune(",;\n", c) }
	for entry := range strings.FieldsFuncSeq(b.Get(record.FieldExternal), isSeparator) {
		if probe := doctor.ProbeFor(strings.Trim(entry, " \t-*+.")); probe != nil && !slices.Contains(tools, probe.ID) {
			tools = append(tools, probe.ID)
		}
	}
	return tools
}

// judgeTools holds for the first of the brief's tools that is absent or has no check, or warns of each.
func judgeTools(l *Loop) Verdict {
	var v Verdict
	mode := l.Config.Policy.Plan.Tools
	for _, tool := range Tools(l.Brief, l.Config.Doctor) {
		var hold Hold
		canHold := true
		probe := l.Config.Doctor.ProbeFor(tool)
		switch {
		case probe == nil:
			hold.Reason = fmt.Sprintf("the brief needs %s, and no doctor check can tell whether it is here", tool)
			hold.Assignment = fmt.Sprintf(
				"Add a [[doctor.checks]] table with id = %q to %s, or write (no-check) after it in the brief.",
				tool, record.FileConfig)
			// A person sees for themselves whether they have a tool.
			canHold = l.runner(record.Builder).Unattended()
		case slices.Contains(l.AbsentTools, tool):
			hold.Reason = fmt.Sprintf("the brief needs %s, and this machine fails its doctor check", tool)
			hold.Assignment = installAdvice(probe)
		default:
			continue
		}
		switch {
		case mode == config.Warn:
			v.Notes = append(v.Notes, hold.Reason)
		case mode == config.Hold && canHold:
			return Verdict{Hold: &hold}
		}
	}
	return v
}

func installAdvice(probe *config.Probe) string {
	return "Install it: " + strings.TrimSuffix(probe.Advice(), ".") + "."
}

// DependencyHalt stops a loop whose builder lacked a tool, when a configured
// probe agreed. Any other such report is a finding.
type DependencyHalt struct {
	// BeforeDo says that the builder left no attempt, so there is nothing to go on with.
	BeforeDo bool
}

// Judge implements Policy.
func (d DependencyHalt) Judge(l *Loop) Verdict {
	var v Verdict
	if l.Attempt == nil || !l.Config.Policy.DependencyHalt.Enabled {
		return v
	}
	for _, tool := range l.Attempt.MissingDependencies {
		finding := func(text string) record.Finding {
			return record.NewFinding("policy:dependency-halt", tool, record.Human,
				fmt.Sprintf("The builder lacked %s%s", tool, text), record.FileAttempt)
		}
		switch probe := l.Config.Doctor.ProbeFor(tool); {
		case probe == nil:
			v.Findings = append(v.Findings, finding(", or so it reports; no doctor check can confirm that"))
		case !slices.Contains(l.Attempt.ConfirmedMissing, tool):
			v.Findings = append(v.Findings, finding(", or so it reports; the doctor check passes now"))
		default:
			hold := Hold{
				Reason:     fmt.Sprintf("the builder lacked %s, and its doctor check fails", tool),
				Assignment: installAdvice(probe),
			}
			if d.BeforeDo {
				v.add(Verdict{Hold: &hold})
			} else {
				v.add(l.raise(finding(", and its doctor check fails"), hold))
			}
		}
	}
	return v
}
