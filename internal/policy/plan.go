package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Plan asks whether a brief is fit to build from: it has the fields that the
// repository requires, and the review if there is a plan reviewer.
type Plan struct {
	// BeforeDo adds what matters only while an attempt is owed: the brief's
	// tools are there, and no finding of the review is open.
	BeforeDo bool
}

// Judge implements Policy.
func (p Plan) Judge(l *Loop) Verdict {
	var unset []string
	for _, field := range l.Config.Policy.Plan.RequiredFields {
		if l.Brief.Get(field) == "" {
			unset = append(unset, string(field))
		}
	}
	if len(unset) > 0 {
		fields := strings.Join(unset, ", ")
		return Verdict{Hold: &Hold{
			Reason:     fmt.Sprintf("the brief lacks %s, which %s requires", fields, record.FileConfig),
			Assignment: fmt.Sprintf("Fill in %s in %s/%s.", fields, l.ID.Dir(l.Config.Project.Root), record.FileBriefText),
		}}
	}
	var v Verdict
	if p.BeforeDo {
		v = judgeTools(l)
	}
	if v.Hold == nil {
		v.Hold = p.review(l)
	}
	return v
}

// Tools lists those that a brief declares: any in backticks, and any entry that is just the id of a doctor check.
func Tools(b *record.Brief, doctor config.Doctor) []string {
	tools := slices.Clone(b.Tools)
	for entry := range strings.FieldsFuncSeq(b.Get(record.FieldExternal), func(c rune) bool { return strings.ContainsRune(",;\n", c) }) {
		if probe := doctor.ProbeFor(strings.Trim(entry, " \t-*+.")); probe != nil && !slices.Contains(tools, probe.ID) {
			tools = append(tools, probe.ID)
		}
	}
	return tools
}

func judgeTools(l *Loop) Verdict {
	var v Verdict
	mode := l.Config.Policy.Plan.Tools
	object := func(hold bool, reason, assignment string) {
		if hold && v.Hold == nil {
			v.Hold = &Hold{Reason: reason, Assignment: assignment}
		} else if mode == config.Warn {
			v.Notes = append(v.Notes, reason)
		}
	}
	for _, tool := range Tools(l.Brief, l.Config.Doctor) {
		if probe := l.Config.Doctor.ProbeFor(tool); probe == nil {
			// A person sees for themselves whether they have a tool.
			object(mode == config.Hold && l.runner(record.Builder).Unattended(),
				fmt.Sprintf("the brief needs %s, and no doctor check can tell whether it is here", tool),
				fmt.Sprintf("Add a [[doctor.checks]] table with id = %q to %s, or write (no-check) after it in the brief.", tool, record.FileConfig))
		} else if slices.Contains(l.AbsentTools, tool) {
			object(mode == config.Hold, fmt.Sprintf("the brief needs %s, and this machine fails its doctor check", tool), install(probe))
		}
	}
	return v
}

func install(probe *config.Probe) string {
	return "Install it: " + strings.TrimSuffix(probe.Advice(), ".") + "."
}

func (p Plan) review(l *Loop) *Hold {
	runner, review := l.runner(record.PlanReviewer), l.Review(record.PlanReviewer)
	// A review written by hand does not stand in for a runner's.
	if runner != "" && (review == nil || review.Runner == record.Manual && runner.Unattended()) {
		return &Hold{
			Reason: "the brief has not been reviewed", Role: record.PlanReviewer, Command: "complete --from FILE",
			Assignment: "Review the brief as plan-reviewer, and write the answer to a JSON file.",
		}
	}
	open := l.open(func(f record.Finding) bool { return f.Source == "review:"+record.Source(record.PlanReviewer) })
	if !p.BeforeDo || len(open) == 0 {
		return nil
	}
	return &Hold{
		Reason: "the plan reviewer objects to the brief", Assignment: "Revise the brief, or clear each finding with a reason.",
		Command: "clear " + string(open[0].ID) + " --reason WHY",
	}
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
			return record.NewFinding("policy:dependency-halt", tool, record.Human, fmt.Sprintf("The builder lacked %s%s", tool, text), record.FileAttempt)
		}
		switch probe := l.Config.Doctor.ProbeFor(tool); {
		case probe == nil:
			v.Findings = append(v.Findings, finding(", or so it reports; no doctor check can confirm that"))
		case !slices.Contains(l.Attempt.ConfirmedMissing, tool):
			v.Findings = append(v.Findings, finding(", or so it reports; the doctor check passes now"))
		default:
			hold := Hold{Reason: fmt.Sprintf("the builder lacked %s, and its doctor check fails", tool), Assignment: install(probe)}
			if d.BeforeDo {
				v.add(Verdict{Hold: &hold})
			} else {
				v.add(l.raise(finding(", and its doctor check fails"), hold))
			}
		}
	}
	return v
}
