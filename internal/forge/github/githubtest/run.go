package githubtest

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Event is what starts a workflow.
type Event struct {
	Name    string
	Payload []byte

	// from, branch and commit are what GitHub files the run under.
	from   *Repo
	branch string
	commit record.ObjectID
}

// Commit is the commit that a run of the event checks out.
func (e Event) Commit() record.ObjectID { return e.commit }

// From is the repository whose commit that is.
func (e Event) From() *Repo { return e.from }

func (r *Repo) event(name string, payload object) Event {
	payload["repository"] = r.json()
	data, err := json.Marshal(payload)
	r.hub.must(err)
	return Event{Name: name, Payload: data, from: r, branch: DefaultBranch, commit: r.tip(DefaultBranch)}
}

// Event returns a pull_request, pull_request_review or pull_request_target event.
func (p *Pull) Event(name string) Event {
	defer p.repo.hub.lock()()
	e := p.repo.event(name, object{"pull_request": p.json()})
	e.from, e.branch, e.commit = p.from, p.branch, p.head
	return e
}

// CommentEvent returns the issue_comment event of the latest comment.
func (i *Issue) CommentEvent() Event {
	defer i.repo.hub.lock()()
	return i.repo.event("issue_comment", object{
		"action":  "created",
		"issue":   i.json(),
		"comment": i.commentJSON(i.comments[len(i.comments)-1]),
	})
}

// Event returns the group's merge_group event.
func (g *Group) Event() Event {
	r := g.pull.repo
	defer r.hub.lock()()
	e := r.event("merge_group", object{"action": "checks_requested", "merge_group": object{
		"head_sha": g.Commit, "head_ref": "refs/heads/" + g.Branch,
		"base_sha": g.Base, "base_ref": "refs/heads/" + g.pull.base,
	}})
	e.branch, e.commit = g.Branch, g.Commit
	return e
}

// Run is a workflow run with one job.
type Run struct {
	Event Event
	// Workflow is the path of the workflow's file, and Job the job's name.
	Workflow, Job string
	// Conclusion is such as "success" or "failure", and empty while it runs.
	Conclusion string
	// Log is what the job printed. Its workflow commands become annotations.
	Log string
}

type run struct {
	Run
	stamp
}

func (r *run) suite() string { return fmt.Sprint("suite-", r.id) }

// Record files a run, in place of one of that workflow and commit that has not
// ended, and returns the workflow_run event that follows.
func (r *Repo) Record(ran Run) Event {
	defer r.hub.lock()()
	filed := &run{Run: ran, stamp: r.hub.stamp()}
	unfinished := slices.IndexFunc(r.runs, func(old *run) bool {
		return old.Conclusion == "" && old.Workflow == ran.Workflow && old.Event.commit == ran.Event.commit
	})
	if unfinished >= 0 {
		filed.stamp, r.runs[unfinished] = r.runs[unfinished].stamp, filed
	} else {
		r.runs = append(r.runs, filed)
	}
	action := "completed"
	if filed.Conclusion == "" {
		action = "requested"
	}
	return r.event("workflow_run", object{"action": action, "workflow_run": r.runJSON(filed)})
}

// checkRuns returns the latest job of each name on a commit.
func (r *Repo) checkRuns(commit record.ObjectID) []*run {
	var latest []*run
	for _, next := range slices.Backward(r.runs) {
		superseded := slices.ContainsFunc(latest, func(later *run) bool { return later.Job == next.Job })
		if next.Event.commit == commit && !superseded {
			latest = append(latest, next)
		}
	}
	return latest
}
