package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// MaxDescription is the most characters that a status's description may hold.
const MaxDescription = 140

// SetStatus posts a status on a commit.
func (c *Client) SetStatus(ctx context.Context, commit record.ObjectID, status forge.Status) error {
	// The latest status wins, so this is an update: posting it twice does no harm.
	_, err := send[struct{}](ctx, c, update(http.MethodPost, c.url("/statuses/%s", commit), statusJSON(status)))
	return err
}

// Statuses implements forge.Forge.
func (c *Client) Statuses(ctx context.Context, commit record.ObjectID) ([]forge.Status, error) {
	return list[statusJSON](ctx, c, c.url("/commits/%s/statuses", commit), nil)
}

// Checks lists the latest status of each context, and the latest check run of each name.
func (c *Client) Checks(ctx context.Context, commit record.ObjectID) ([]forge.Check, error) {
	statuses, err := c.Statuses(ctx, commit)
	if err != nil {
		return nil, err
	}
	var checks []forge.Check
	seen := map[string]bool{}
	for _, s := range statuses {
		name := strings.ToLower(s.Context)
		if !seen[name] {
			checks = append(checks, forge.Check{Name: s.Context, State: s.State})
		}
		seen[name] = true
	}

	type page struct {
		Runs []checkRunJSON `json:"check_runs"`
	}
	all, err := pages[page](ctx, c, c.url("/commits/%s/check-runs", commit), nil)
	if err != nil {
		return nil, err
	}
	for _, p := range all {
		checks = append(checks, plainAll(p.Runs)...)
	}
	return checks, nil
}

// Runs implements forge.Forge. It reads the latest hundred.
func (c *Client) Runs(ctx context.Context, branch string) ([]forge.Run, error) {
	type page struct {
		Runs []runJSON `json:"workflow_runs"`
	}
	address := c.url("/actions/runs?per_page=%d&branch=%s", pageSize, url.QueryEscape(branch))
	first, err := send[page](ctx, c, get(address))
	if err != nil {
		return nil, err
	}
	return plainAll(first.Runs), nil
}

// Job is one attempt at a job of a workflow run.
type Job struct {
	ID   int64 `json:"databaseId"`
	Name string
	// Conclusion is in capitals, and empty until the job ends.
	Conclusion  string
	Annotations struct{ Nodes []Annotation }
}

// Annotation is a notice, warning or error that a job raised.
type Annotation struct{ Title, Message string }

// GitHub keeps 50 annotations of a job. Over REST, each job would cost a call.
const jobsQuery = `query($id: ID!) { node(id: $id) { ... on CheckSuite {
  checkRuns(first: 100, filterBy: {checkType: ALL}) {
    totalCount
    nodes { databaseId name conclusion annotations(first: 100) { nodes { title message } } }
  }
} } }`

type jobsAnswer struct {
	Node struct {
		CheckRuns struct {
			TotalCount int
			Nodes      []Job
		}
	}
}

// Jobs lists the jobs of every attempt at a run, with what they raised.
func (c *Client) Jobs(ctx context.Context, run forge.Run) ([]Job, error) {
	answer, err := graphQL[jobsAnswer](ctx, c, jobsQuery, variables{"id": run.ID})
	if err != nil {
		return nil, err
	}
	jobs := answer.Node.CheckRuns
	if jobs.TotalCount > len(jobs.Nodes) {
		return nil, fmt.Errorf("%s has over 100 jobs; give the gates a workflow of their own", run.URL)
	}
	return jobs.Nodes, nil
}
