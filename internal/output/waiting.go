package output

import (
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Running is the step that a process on this machine is taking on a loop.
type Running struct {
	Step    string    `json:"step"`
	Attempt int       `json:"attempt"`
	Since   time.Time `json:"since"`
}

// Waiting is one thing that waits for a person.
type Waiting struct {
	Kind WaitKind      `json:"kind"`
	Loop record.LoopID `json:"loop"`
	Why  string        `json:"why"`
	// Commands has the command that goes on. A question with options has one for each.
	Commands []string `json:"commands"`
}

// WaitKind says what a person is needed for.
type WaitKind string

// The kinds of Waiting.
const (
	WaitSignoff   WaitKind = "signoff"
	WaitEscalated WaitKind = "escalated"
	WaitQuestion  WaitKind = "question"
	WaitFailed    WaitKind = "failed"
	// WaitHeld is a task that a run stopped at, for a cause that its loop does not show.
	WaitHeld WaitKind = "held"
)

// Spend is what the loops of one plan or work item have cost, landed ones too.
type Spend struct {
	Name      string         `json:"name"`
	Loops     int            `json:"loops"`
	Telemetry *record.Totals `json:"telemetry"`
}
