package cli

import (
	"fmt"
	"time"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/orchestrate"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// activity prints the step that a loop is in or failed in, in place of its verdict. It reports whether there is one.
func (p *printer) activity(r output.Loop) bool {
	log := "git pdca log " + r.ID.Short()
	switch {
	case r.Running != nil:
		p.line(warn("Running:"), plain(" "+describeRunning(r.Running)))
		p.line(bold("Watch:"), plain(" "), command(log+" --follow"))
	case r.Failure != "":
		p.line(bad("Failed:"), plain(" "+r.Failure))
		p.line(bold("Log:"), plain(" "), command(log))
		if r.Next.Command != "" {
			p.line(bold("Next:"), plain(" "), command(r.Next.Command))
		}
	default:
		return false
	}
	return true
}

func describeRunning(r *output.Running) string {
	return fmt.Sprintf("%s, attempt %d, for %s", r.Step, r.Attempt, time.Since(r.Since).Truncate(time.Second))
}

// whySpan is a loop's reason in a listing.
func whySpan(r output.Loop) span {
	switch {
	case r.Running != nil:
		return warn("running: " + describeRunning(r.Running))
	case r.Failure != "":
		return bad("failed: " + r.Failure)
	}
	return plain(r.Reason)
}

func (p *printer) spends(spends []output.Spend) {
	for _, s := range spends {
		p.line(dim(fmt.Sprintf("Runners of %s, over %s: %s", s.Name, phrase.Count(s.Loops, "loop"), s.Telemetry)))
	}
}

// totalSpend prints what the runners of some loops have cost together.
func (p *printer) totalSpend(loops []output.Loop) {
	var total *record.Totals
	for _, r := range loops {
		total = total.Plus(r.Telemetry)
	}
	if total != nil {
		p.line(dim("Runners in all: " + total.String()))
	}
}

// resultWithActivity is a loop's result with what this machine is doing to it, or failed to do.
func resultWithActivity(v *load.View) output.Loop {
	r := v.Result()
	v.Loop.Project.AddActivity(&r)
	return r
}

// resultAlone is a loop's result for a command that gives its own account of any failure.
func resultAlone(v *load.View) output.Loop {
	r := v.Result()
	r.Failure = ""
	return r
}

// standing prints where a native plan stands, and last the command that resumes it.
func (p *printer) standing(plan *orchestrate.HandedOff) {
	if len(plan.Tasks) > 0 {
		p.waves(plan.Tasks)
	}
	p.block("", warn(plan.Reason))
	p.totalSpend(plan.Loops)
	p.line(command(plan.Resume))
}
