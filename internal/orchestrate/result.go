package orchestrate

import (
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Result is what flow, run and waves report. specs/schemas/run.schema.json is the contract.
type Result struct {
	output.Result
	// Tasks has an entry for each loop, begun or not, wave by wave.
	Tasks []TaskResult `json:"tasks"`
	// Line is the branch that has the work of every loop that is done.
	Line string `json:"line,omitempty"`
}

// TaskResult is where a run left one loop.
type TaskResult struct {
	// ID is a task's id in its plan, or the loop's name.
	ID     string            `json:"id"`
	Loop   record.LoopID     `json:"loop"`
	Wave   int               `json:"wave"`
	Status record.TaskStatus `json:"status"`
	Reason string            `json:"reason"`
	// Accepted is set once a person has accepted it.
	Accepted bool `json:"accepted"`
	// Needed marks a loop that was not asked for, but is a prerequisite of one that was.
	Needed bool `json:"needed,omitempty"`
	// HeldBy is the loop below that keeps this one from starting.
	HeldBy record.LoopID `json:"held_by,omitempty"`
	// Next is the command that a person goes on with.
	Next string `json:"next,omitempty"`
}

func (j *job) status() record.TaskStatus {
	switch kind := fault.KindOf(j.err); {
	case j.landed() && j.err == nil:
		return record.TaskLanded
	case j.passed:
		return record.TaskDone
	case j.err == nil && j.blocker == "":
		return record.TaskReady
	case j.err == nil:
		return record.TaskPending
	case kind == fault.Waiting:
		return record.TaskWaiting
	case kind == fault.Infra:
		return record.TaskFailed
	}
	return record.TaskHeld
}

func (b *batch) result() *Result {
	r := &Result{Tasks: []TaskResult{}}
	for i, wave := range b.graph.Waves() {
		for _, id := range wave {
			j := b.byID[id]
			t := TaskResult{ID: id.Short(), Loop: id, Wave: i + 1, Status: j.status(), Needed: !j.asked}
			if j.isTask() {
				t.ID = j.task.ID
			}
			if j.task != nil {
				t.Wave = j.task.Wave
			}
			if j.err != nil {
				t.Reason, t.HeldBy = j.err.Error(), j.blocker
			}
			if j.view != nil {
				loop := j.view.Result()
				if j.err != nil && t.Reason != loop.Reason {
					// The run knows a cause that the loop alone does not.
					loop.Status, loop.Reason = statusOf(j.err), t.Reason
				} else if j.err != nil && loop.Next.Actor != verdict.Driver {
					t.Next = loop.Next.Command
				}
				t.Accepted, r.Loops = j.view.Done() && !j.view.Forced(), append(r.Loops, loop)
				switch {
				case t.Status == record.TaskReady:
					t.Reason = lastNews(j.view)
				case t.Status == record.TaskLanded && !t.Accepted:
					t.Reason = j.view.Reason()
				case t.Status == record.TaskDone && t.Accepted:
					t.Reason = "accepted"
				case t.Status == record.TaskDone && t.Reason == j.view.Reason() && loop.OpenFindings == 0:
					t.Reason = "awaits sign-off"
				}
			}
			r.Tasks = append(r.Tasks, t)
		}
	}
	return r
}

// lastNews says of a loop that a run could go on with that it is running, or that it failed, or nothing.
func lastNews(v *load.View) string {
	line := v.Line()
	v.Loop.Project.AddActivity(&line)
	switch {
	case line.Running != nil:
		return "running: " + line.Running.Step
	case line.Failure != "":
		return "last time, " + line.Failure
	}
	return ""
}

func statusOf(err error) verdict.Status {
	switch fault.KindOf(err) {
	case fault.Waiting:
		return verdict.Waiting
	case fault.Infra:
		return verdict.Failed
	default:
		return verdict.Held
	}
}
