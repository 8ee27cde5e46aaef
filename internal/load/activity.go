package load

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/activity"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/secret"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Activity is what this machine knows of the work on the project's loops.
func (p *Project) Activity() activity.Store { return activity.In(p.Repo.StateDir()) }

// LogWriter returns a writer to a loop's log, whose latest line the front end hears as news of task.
// Work that belongs to no loop is not logged.
func (p *Project) LogWriter(id record.LoopID, source, task string, secrets secret.Set) io.WriteCloser {
	if id == "" {
		return unlogged{io.Discard}
	}
	heard := func(line string) { p.Tell(Event{Loop: id, Task: task, Said: line}) }
	return p.Activity().Writer(id, source, secrets, heard)
}

type unlogged struct{ io.Writer }

func (unlogged) Close() error { return nil }

// AddActivity completes a loop's line with the step that this machine is taking on it, or failed in.
func (p *Project) AddActivity(line *output.Loop) {
	if line.Landed {
		return
	}
	step, ok := p.Activity().Step(line.ID)
	switch {
	case !ok:
	case step.Failure == "":
		line.Running = &output.Running{Step: step.Name, Attempt: step.Attempt, Since: step.Started}
		line.Failure = ""
	case step.Node == line.Node:
		line.Failure = step.Failure
	}
}

// Attempt is how far the work on a loop has come.
type Attempt struct {
	Number int
	// Why says what the attempt before it was given up for.
	Why   string
	Spent *record.Totals
}

// Attempt describes the attempt in hand.
func (v *View) Attempt() Attempt {
	b := v.Snapshot.Bundle
	attempt := Attempt{Number: b.AttemptNumber(), Spent: b.Telemetry.Totals()}
	if len(b.Iterations) > 0 {
		attempt.Why = whyRebuilt(b.Iterations[len(b.Iterations)-1])
	}
	return attempt
}

func whyRebuilt(last *record.CarryForward) string {
	switch {
	case !last.Automatic():
		return "sent back: " + render.Line(record.Gist(last.Reason, last.Comments))
	case len(last.Gates) > 0:
		var ids []record.GateID
		for _, row := range last.Gates {
			ids = append(ids, row.ID)
		}
		return phrase.List(ids) + " failed"
	case len(last.Findings) > 0:
		return phrase.Count(len(last.Findings), "finding")
	}
	return render.Line(last.Reason)
}

// failedCall describes a call that failed, if the loop still needs its answer. Every clone can know this much.
func (v *View) failedCall() string {
	b := v.Snapshot.Bundle
	if b.Telemetry == nil {
		return ""
	}
	later := map[record.Role]bool{}
	for _, call := range slices.Backward(b.Telemetry.Calls) {
		failed := call.Ending != "" && call.Ending != record.Answered
		if failed && !later[call.Role] && call.Attempt == b.AttemptNumber() && v.awaitsRunner(call.Role) {
			ending := strings.ReplaceAll(string(call.Ending), "-", " ")
			return fmt.Sprintf("the %s (%s) failed: %s", call.Role, call.Runner, ending)
		}
		later[call.Role] = true
	}
	return ""
}

func (v *View) awaitsRunner(role record.Role) bool {
	if role == record.Builder {
		return v.State() == record.Planned
	}
	others := []verdict.Action{verdict.Plan, verdict.Size, verdict.ReviewPlan, verdict.Review, verdict.Write}
	return slices.Contains(others, v.Step().Action)
}
