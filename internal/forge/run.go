package forge

import (
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Event is the kind of thing that started a Run.
type Event string

// PullChanged is the Event of a pull request that was opened, pushed to or edited.
// Other events keep the forge's own names.
const PullChanged Event = "pull_request"

// Conclusion is how a Run ended.
type Conclusion string

// The conclusions that we tell apart. Any other is a kind of failure.
const (
	// Unfinished is the conclusion of a run that has not ended.
	Unfinished Conclusion = ""
	Succeeded  Conclusion = "success"
	Cancelled  Conclusion = "cancelled"
	// Skipped means that the workflow's own conditions left it no job to run.
	Skipped Conclusion = "skipped"
	// Held means that the run starts only once a maintainer lets it.
	Held Conclusion = "action_required"
)

// Run is a run of a CI workflow. The forge writes this record, so the author of
// a change cannot falsify it.
type Run struct {
	// ID is the forge's handle on its jobs. Number is in its URL, and grows with each run.
	ID     string
	Number int64
	// Attempt counts from 1, and grows each time that it is run again.
	Attempt int
	URL     string
	Event   Event
	// Workflow is the path of the workflow's file.
	Workflow   string
	Conclusion Conclusion
	CreatedAt  time.Time

	// Repo, Branch, Commit and Tree say what it ran on.
	Repo   Repo
	Branch string
	Commit record.ObjectID
	Tree   record.ObjectID
}

// RunFilter narrows a listing of runs by the fields that are set.
type RunFilter struct {
	// Workflow is the path of a workflow's file.
	Workflow string
	Event    Event
	// Branch matches branches of that name in forks too.
	Branch string
	Commit record.ObjectID
}
