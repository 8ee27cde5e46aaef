package forge

import "time"

// LoopContext is the commit status that carries the merge verdict.
const LoopContext = "pdca/loop"

// State is the state of a commit status.
type State string

// The states of a commit status.
const (
	Success State = "success"
	Pending State = "pending"
	Failure State = "failure"
	Errored State = "error"
)

// Status is a commit status.
type Status struct {
	// Context is the status's name, in which letter case does not matter.
	Context     string
	State       State
	Description string
	TargetURL   string
	CreatedAt   time.Time
}

// Check is where a commit status or a CI job stands.
type Check struct {
	Name  string
	State State
}
