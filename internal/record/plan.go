package record

import (
	"fmt"
	"slices"
	"strings"
)

// Plans. specs/plan-format-v1.md is the contract.
const (
	DirPlans = "docs/plans"
	// MaxPlanSize and MaxPlanTasks bound a plan.
	MaxPlanSize  = 8 << 20
	MaxPlanTasks = 10_000
	// ForeignSchema marks the plans of another controller.
	ForeignSchema = "session-state/v1"
	// LinePrefix begins the name of a run's integration line, which is no loop's branch.
	LinePrefix = "pdca/line/"
)

// PlanFile is where the plan with a slug lives.
func PlanFile(slug string) string { return DirPlans + "/" + slug + ".jsonl" }

// Seat is a job that a preset fills.
type Seat string

// The seats.
const (
	SeatCoder    Seat = "coder"
	SeatReviewer Seat = "reviewer"
	// SeatFixer takes over from the coder for rebuilds.
	SeatFixer Seat = "fixer"
)

// Seats lists every Seat.
var Seats = []Seat{SeatCoder, SeatReviewer, SeatFixer}

// ModelTier says how capable a task's agents must be.
type ModelTier string

// DefaultModelTier is the tier of a task that names none.
const DefaultModelTier ModelTier = "medium"

// ModelTiers lists every ModelTier.
var ModelTiers = []ModelTier{"low", DefaultModelTier, "high"}

// Gate0Mode says what red gates on a plan's base do to a run.
type Gate0Mode string

// The modes.
const (
	Gate0Strict Gate0Mode = "strict"
	Gate0Warn   Gate0Mode = "warn"
	Gate0Off    Gate0Mode = "off"
)

// PlanLineType is the type of a line of a plan.
type PlanLineType string

// The types that are acted on.
const (
	LineMeta      PlanLineType = "meta"
	LineTask      PlanLineType = "task"
	LineGated     PlanLineType = "gated"
	LineDirection PlanLineType = "direction"
)

// PlanLineTypes lists every type that a plan may hold.
var PlanLineTypes = []PlanLineType{
	LineMeta,
	LineTask,
	LineGated,
	LineDirection,
	"goal",
	"methodology",
	"intent",
	"anchor",
	"session_memory",
}

// Plan is a plan file as intake read it.
type Plan struct {
	PlanMeta
	Questions []Question
	Tasks     []PlanTask
	// Directions holds the "verbatim" key of each direction record: what a person asked for.
	Directions []string
}

// PlanMeta is a plan's first line.
type PlanMeta struct {
	Slug   string    `json:"slug"`
	Base   string    `json:"base_branch"`
	Gate0  Gate0Mode `json:"gate0_mode"`
	Preset string    `json:"preset"`
}

// Question is a gated record: a choice that a person must make before some tasks start.
type Question struct {
	ID      string   `json:"id"`
	Text    string   `json:"question"`
	Options []string `json:"options"`
	// Task and Tasks are those that `plan emit` makes wait for it.
	Task  string   `json:"task,omitempty"`
	Tasks []string `json:"tasks,omitempty"`
}

// PlanTask is one task of a plan.
type PlanTask struct {
	ID       string    `json:"id"`
	Wave     int       `json:"wave"`
	Seat     Seat      `json:"seat"`
	Tier     ModelTier `json:"tier"`
	Desc     string    `json:"desc"`
	Requires *string   `json:"requires_decision"`
	// DependsOn lists the only tasks that this one waits for. If it is nil, the task waits for every lower wave.
	DependsOn []string `json:"depends_on,omitzero"`

	// Line is where the task stands in the file that it was read from.
	Line int `json:"-"`
	// Pointer is what Desc says.
	Pointer `json:"-"`
}

// TaskName is the id that a plan gives to a document's task.
func TaskName(number TaskID) string { return "t" + string(number) }

// Pointer is a task's desc in parts. Any of them may be empty.
type Pointer struct {
	Document      string
	Number        TaskID
	Name, Summary string
	Acceptance    string
	CommitOnly    []string
}

// String writes the pointer as a desc.
func (p Pointer) String() string {
	desc := fmt.Sprintf("Read %s Task %s", p.Document, p.Number)
	if p.Name != "" {
		desc += " (" + p.Name + ")"
	}
	desc += " for the full contract."
	if p.Summary != "" {
		desc += " " + p.Summary
	}
	if p.Acceptance != "" {
		desc += " Acceptance: " + p.Acceptance + "."
	}
	if len(p.CommitOnly) > 0 {
		paths := slices.Clone(p.CommitOnly)
		if strings.ContainsAny(strings.Join(paths, ""), " ,;()") {
			for i := range paths {
				paths[i] = "`" + paths[i] + "`"
			}
		}
		desc += " Commit only: " + strings.Join(paths, ", ") + "."
	}
	return desc
}

// Question returns the gated record with an id, or nil.
func (p *Plan) Question(id string) *Question {
	if i := slices.IndexFunc(p.Questions, func(q Question) bool { return q.ID == id }); i >= 0 {
		return &p.Questions[i]
	}
	return nil
}

// Loop is the id of a task's PR loop.
func (p *Plan) Loop(task string) LoopID { return LoopID(p.Slug + "/" + task) }

// PlanFault is what is wrong with one line of a plan.
type PlanFault struct {
	// File is set if the line is in a document, and not in the plan.
	File string `json:"file,omitempty"`
	Line int    `json:"line"`
	Text string `json:"text"`
}
