package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path"
	"strconv"

	"github.com/git-pdca/gh-pdca/internal/forge"
)

// Runs implements forge.Forge. It reads the latest hundred.
func (c *Client) Runs(ctx context.Context, filter forge.RunFilter) ([]forge.Run, error) {
	type page struct {
		Runs []runJSON `json:"workflow_runs"`
	}
	address := c.url("/actions/runs")
	if filter.Workflow != "" {
		address = c.url("/actions/workflows/%s/runs", url.PathEscape(path.Base(filter.Workflow)))
	}
	query := url.Values{
		"per_page": {strconv.Itoa(pageSize)},
		"event":    {string(filter.Event)},
		"branch":   {filter.Branch},
		"head_sha": {string(filter.Commit)},
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	first, err := send[page](ctx, c, get(address+"?"+query.Encode()))
	if errors.Is(err, forge.ErrNotFound) && filter.Workflow != "" {
		return nil, nil // GitHub learns of a workflow when it first runs.
	}
	if err != nil {
		return nil, err
	}
	return plainAll(first.Runs), nil
}

// WorkflowEnabled implements forge.Forge.
func (c *Client) WorkflowEnabled(ctx context.Context, file string) (bool, error) {
	type answer struct{ State string }
	workflow, err := send[answer](ctx, c, get(c.url("/actions/workflows/%s", url.PathEscape(path.Base(file)))))
	if err != nil {
		return false, err
	}
	return workflow.State == "active", nil
}

// Run reads one run. The error is forge.ErrNotFound once it has expired.
func (c *Client) Run(ctx context.Context, number int64) (*forge.Run, error) {
	return one[runJSON](ctx, c, get(c.url("/actions/runs/%d", number)))
}

// Rerun starts another attempt at a run, on the same commit and with the same workflow.
// GitHub refuses a run that has not ended, or that is over 30 days old.
func (c *Client) Rerun(ctx context.Context, run forge.Run) error {
	_, err := send[struct{}](ctx, c, post(c.url("/actions/runs/%d/rerun", run.Number), struct{}{}))
	if errors.Is(err, io.EOF) {
		return nil // The answer may have no body.
	}
	return err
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
