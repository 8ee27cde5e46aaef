package forge

import (
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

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

// Event is the kind of thing that started a Run.
type Event string

// PullChanged is the Event of a pull request that was opened, pushed to or edited.
// Other events keep the forge's own names.
const PullChanged Event = "pull_request"

// Run is a run of a CI workflow. The forge writes this record, so the author of
// a change cannot falsify it.
type Run struct {
	// ID is the forge's own handle.
	ID    string
	URL   string
	Event Event
	// Workflow is the path of the workflow's file.
	Workflow string
	// Conclusion is the forge's word for how the run ended, and empty until it has.
	Conclusion string
	CreatedAt  time.Time

	// Repo, Branch, Commit and Tree say what it ran on.
	Repo   Repo
	Branch string
	Commit record.ObjectID
	Tree   record.ObjectID
}
