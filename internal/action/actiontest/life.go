package actiontest

import (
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
}

// Life takes a new pull request, whose description is its brief, through the
// ordinary events up to its merge, and checks the status after each.
func (r Runner) Life(pull *githubtest.Pull) ([]Cost, error) {
	r.Repo.Grant("first", githubtest.Write)
	r.Repo.Grant("second", githubtest.Write)
	review := func(login string, state forge.ReviewState) func() (githubtest.Event, error) {
		return func() (githubtest.Event, error) {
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
		jobs, err := r.Split(event)
		if err != nil {
			return nil, err
		}
		cost := Cost{What: step.what}
		for _, job := range jobs {
			if job.Exit != 0 {
				return nil, fmt.Errorf("a job for %s exited %d:\n%s", step.what, job.Exit, job.Log)
			}
			cost.Took, cost.Calls = cost.Took+job.Took, cost.Calls+job.Calls
		}
		if got := pull.Verdict(); got.State != step.want {
			return nil, fmt.Errorf("after %s the status is %+v, not %s", step.what, got, step.want)
		}
		costs = append(costs, cost)
	}
	return costs, nil
}
