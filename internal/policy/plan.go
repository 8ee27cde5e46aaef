package policy

import (
	"fmt"
	"strings"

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
			Reason: fmt.Sprintf("the brief lacks %s, which %s requires", fields, record.FileConfig),
			Assignment: fmt.Sprintf("Fill in %s in %s/%s.", fields, l.ID.Dir(l.Config.Project.Root),
				record.FileBriefText),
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

// review holds while the plan reviewer has not answered or, before Do, while it objects.
func (p Plan) review(l *Loop) *Hold {
	runner, review := l.runner(record.PlanReviewer), l.Review(record.PlanReviewer)
	// A review written by hand does not stand in for a runner's.
	if runner != "" && (review == nil || review.Runner == record.Manual && runner.Unattended()) {
		return &Hold{
			Reason: "the brief has not been reviewed", Role: record.PlanReviewer, Command: "complete --from FILE",
			Assignment: "Review the brief as plan-reviewer, and write the answer to a JSON file.",
		}
	}
	open := l.openFindings(
		func(f record.Finding) bool { return f.Source == "review:"+record.Source(record.PlanReviewer) },
	)
	if !p.BeforeDo || len(open) == 0 {
		return nil
	}
	return &Hold{
		Reason:     "the plan reviewer objects to the brief",
		Assignment: "Revise the brief, or clear each finding with a reason.",
		Command:    "clear " + string(open[0].ID) + " --reason WHY",
	}
}
