package record

import "time"

// JournalEvent is the type of a journal's line.
type JournalEvent string

// The events.
const (
	// JournalRun is a run that began with other settings than the last.
	JournalRun JournalEvent = "run"
	// JournalDecision answers a Question.
	JournalDecision JournalEvent = "decision"
	// JournalTask is where a task stood when a run left it.
	JournalTask JournalEvent = "task"
)

// TaskStatus is where a run left a task or a loop.
type TaskStatus string

// The statuses.
const (
	// TaskDone has passed everything but, perhaps, sign-off.
	TaskDone   TaskStatus = "done"
	TaskLanded TaskStatus = "landed"
	// TaskWaiting needs a person or a manual role.
	TaskWaiting TaskStatus = "waiting"
	TaskHeld    TaskStatus = "held"
	TaskFailed  TaskStatus = "failed"
	// TaskReady and TaskPending are seen only before a run: one can start, the other cannot yet.
	TaskReady   TaskStatus = "ready"
	TaskPending TaskStatus = "pending"
)

// JournalLine is one line of a plan's journal.
type JournalLine struct {
	Type JournalEvent `json:"type"`
	At   time.Time    `json:"at"`
	// ID is a task's or a question's.
	ID string `json:"id,omitempty"`

	Preset string `json:"preset,omitempty"`
	// Files holds the plan and those of its documents that the base lacks.
	Files map[string]string `json:"files,omitempty"`

	Option string `json:"option,omitempty"`
	By     string `json:"by,omitempty"`

	Status TaskStatus `json:"status,omitempty"`
	Reason string     `json:"reason,omitempty"`
	Head   ObjectID   `json:"head,omitempty"`
	// Runner and Model say who built the task. They are only for people to read.
	Runner Runner `json:"runner,omitempty"`
	Model  string `json:"model,omitempty"`
}
