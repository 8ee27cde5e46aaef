package verdict

import (
	"cmp"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Action is a step that the driver can take.
type Action string

// The actions.
const (
	Plan          Action = "plan"
	Build         Action = "build"
	RunGates      Action = "run-gates"
	RecordAttempt Action = "record-attempt"
	Review        Action = "review"
	Summarize     Action = "summarize"
	Archive       Action = "archive"
	// Write has the writer produce a work item's document, or its self-review.
	Write Action = "write"
	// Size and ReviewPlan are what policies ask for.
	Size       Action = "size"
	ReviewPlan Action = "review-plan"
)

// Actor says whose turn it is.
type Actor string

// The actors.
const (
	// Human is a person, and nobody else.
	Human Actor = "human"
	// Agent is whoever does a manual role: a person, or an agent that they run.
	Agent Actor = "agent"
	// Driver is git pdca itself.
	Driver Actor = "driver"
)

// Step is what comes next. The zero Step means that nothing does.
type Step struct {
	// Action is empty when the driver can do nothing.
	Action     Action
	Actor      Actor
	Assignment string
	Command    string
	// Begins is the loop of a work item's task that Command would begin.
	Begins record.LoopID
	// Roles and Gates are those to run.
	Roles []record.Role
	Gates []record.GateID
}

// nextStep returns the step that follows a position.
func nextStep(p position, s *Snapshot) Step {
	history := p.Imported && p.Command == "" || s.Subject == LandedLoop && p.State == record.Complete
	ended := history || p.State == record.Discontinued || p.State == record.Resolved
	if p.Status == Pass || ended {
		return Step{}
	}
	step := Step{
		Action: p.Action, Actor: cmp.Or(p.Actor, Human), Assignment: p.Assignment,
		Command: cmp.Or(p.Command, s.Command("next")), Begins: p.Begins, Roles: p.Roles,
	}
	if p.Status == Owed {
		step.Actor = Driver
	}
	switch p.Action {
	case RunGates:
		step.Gates = derive(s).gatesToRun()
	case Review:
		// Reviews run side by side, so this step takes those of later nodes too.
		step.Roles = derive(s).missingReviews(func(role record.Role) bool { return s.Runner(role).Unattended() })
	default:
	}
	return step
}
