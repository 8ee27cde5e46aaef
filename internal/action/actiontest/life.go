package actiontest

import (
	"errors"
	"fmt"
	"time"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
)

// MaxCalls is the most API calls that an ordinary event may make, in all its jobs.
const MaxCalls = 14

// Cost is what all the jobs of one event took.
type Cost struct {
	What  string
	Took  time.Duration
	Calls int
	Jobs  int
	// Fetched counts the bytes that its jobs fetched with git.
	Fetched int64
}

// Life takes a new pull request, whose description is its brief, through the
// ordinary events up to its merge, and checks the status after each.
func (r Runner) Life(pull *githubtest.Pull) ([]Cost, error) {
	r.Repo.Grant("first", githubtest.Write)
	r.Repo.Grant("second", githubtest.Write)
	review := func(login string, state forge.ReviewState) func() (githubtest.Event, error) {
		return func() (githubtest.Event, error) {
			if state == forge.ChangesRequested {
				pull.CommentOnDiff(login, "README.md", 0, "Say so here too")
			}
			pull.Review(login, state, "See above")
			return pull.Event("pull_request_review"), nil
		}
	}
	var costs []Cost
	for _, step := range []struct {
		what   string
		happen func() (githubtest.Event, error)
		want   forge.State
	}{
		{"a push", func() (githubtest.Event, error) { return pull.Event("pull_request"), nil }, forge.Pending},
		{"a request for changes", review("first", forge.ChangesRequested), forge.Failure},
		{"an approval", review("first", forge.Approved), forge.Success},
		{"a second approval", review("second", forge.Approved), forge.Success},
		{"a merge", func() (githubtest.Event, error) {
			err := pull.Merge("first", forge.Squash)
			return pull.Event("pull_request"), err
		}, forge.Success},
	} {
		event, err := step.happen()
		if err != nil {
			return nil, err
		}
		cost, err := r.CostOf(step.what, event)
		if err != nil {
			return nil, err
		}
		if got := pull.Verdict(); got.State != step.want {
			return nil, fmt.Errorf("after %s the status is %+v, not %s", step.what, got, step.want)
		}
		costs = append(costs, cost)
	}
	return costs, nil
}

// CostOf runs the jobs of an event, which must all succeed.
func (r Runner) CostOf(what string, event githubtest.Event) (Cost, error) {
	jobs, err := r.Split(event)
	if err != nil {
		return Cost{}, err
	}
	cost := Cost{What: what, Jobs: len(jobs)}
	for _, job := range jobs {
		if job.Exit != 0 {
			return cost, fmt.Errorf("a job for %s exited %d:\n%s", what, job.Exit, job.Log)
		}
		cost.Took += job.Took
		cost.Calls += job.Calls
		cost.Fetched += job.Fetched
	}
	return cost, nil
}

// MaxJobs is the most jobs that BusyLife may start.
const MaxJobs = 10

// BusyLife counts the jobs of a new pull request with three pushes, eight reviews
// that only comment, an approval and a merge. push adds a commit to its branch.
func (r Runner) BusyLife(pull *githubtest.Pull, push func()) (jobs int, err error) {
	r.Repo.Grant("first", githubtest.Write)
	count := func(name string) {
		cost, costErr := r.CostOf(name, pull.Event(name))
		jobs, err = jobs+cost.Jobs, errors.Join(err, costErr)
	}
	count("pull_request")
	for range 2 {
		for range 4 {
			pull.Review("first", "COMMENTED", "A question")
			count("pull_request_review")
		}
		push()
		count("pull_request")
	}
	pull.Review("first", forge.Approved, "")
	count("pull_request_review")
	err = errors.Join(err, pull.Merge("first", forge.Squash))
	count("pull_request")
	if got := pull.Verdict(); got.State != forge.Success {
		err = errors.Join(err, fmt.Errorf("after the merge the status is %+v", got))
	}
	return jobs, err
}
