package githubtest

import (
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Run is a workflow run with at most one job.
type Run struct {
	Event Event
	// Workflow is the path of the workflow's file, and Job the job's name.
	Workflow, Job string
	// Title is what the workflow's run-name gave.
	Title      string
	Conclusion forge.Conclusion
	// Log is what the job printed. Its workflow commands become annotations.
	Log string
}

type run struct {
	Run
	stamp
	// again is set while another attempt is owed.
	again bool
	// reruns counts the attempts after the first.
	reruns int
}

// hadJob is false for a run that was held, or cancelled while it waited.
func (r *run) hadJob() bool {
	return r.Conclusion != forge.Held && (r.Conclusion != forge.Cancelled || r.Log != "")
}

func (r *run) suite() string { return fmt.Sprint("suite-", r.id) }

// Record files a run, in place of one of that workflow and commit that has not
// ended, and returns the workflow_run event that follows.
func (r *Repo) Record(ran Run) Event {
	defer r.hub.lock()()
	tree, _ := git(r.Dir, "rev-parse", string(ran.Event.commit)+"^{tree}") // A test may name no commit.
	ran.Event.tree = record.ObjectID(tree)
	filed := &run{Run: ran, stamp: r.hub.stamp()}
	unfinished := slices.IndexFunc(r.runs, func(old *run) bool {
		return old.Conclusion == "" && old.Workflow == ran.Workflow && old.Event.commit == ran.Event.commit
	})
	if unfinished >= 0 {
		filed.reruns = r.runs[unfinished].reruns
		filed.stamp, r.runs[unfinished] = r.runs[unfinished].stamp, filed
	} else {
		r.runs = append(r.runs, filed)
	}
	action := "completed"
	// A held run is told of once, and has its conclusion from the start.
	if filed.Conclusion == forge.Unfinished || filed.Conclusion == forge.Held {
		action = "requested"
	}
	return r.event("workflow_run", object{"action": action, "workflow_run": r.runJSON(filed)})
}

// checkRuns returns the latest job of each name on a commit.
func (r *Repo) checkRuns(commit record.ObjectID) []*run {
	var latest []*run
	for _, next := range slices.Backward(r.runs) {
		superseded := slices.ContainsFunc(latest, func(later *run) bool { return later.Job == next.Job })
		if next.Event.commit == commit && next.hadJob() && !superseded {
			latest = append(latest, next)
		}
	}
	return latest
}

// Holds reports whether runs of an event wait for a maintainer to let them start.
func (r *Repo) Holds(e Event) bool {
	defer r.hub.lock()()
	return r.holdsForks && e.from != r
}

// HoldForks says whether runs of forks' events wait, as those of a first-time contributor do.
func (r *Repo) HoldForks(hold bool) {
	defer r.hub.lock()()
	r.holdsForks = hold
}

// Reruns returns the events of the runs that were asked to run again.
func (r *Repo) Reruns() []Event {
	defer r.hub.lock()()
	var events []Event
	for _, run := range r.runs {
		if run.again {
			events = append(events, run.Event)
		}
	}
	return events
}

// Lag makes filtered listings of runs stay as they are now. The unfiltered one goes on.
func (r *Repo) Lag() {
	defer r.hub.lock()()
	r.lagging, r.lagged = true, slices.Clone(r.runs)
}

// Crowd fills a page of the listing with runs of another workflow on the default branch.
func (r *Repo) Crowd() {
	defer r.hub.lock()()
	other := Run{Event: r.event("push", object{}), Workflow: ".github/workflows/ci.yml", Conclusion: forge.Succeeded}
	for range 100 {
		r.runs = append(r.runs, &run{Run: other, stamp: r.hub.stamp()})
	}
}

// Expire deletes every run and status, as the end of their retention does.
func (r *Repo) Expire() {
	defer r.hub.lock()()
	r.runs, r.lagged = nil, nil
	clear(r.statuses)
}

// Disable turns off the workflow in a file of this name, and turns on any other.
func (r *Repo) Disable(name string) {
	defer r.hub.lock()()
	r.disabled = name
}
