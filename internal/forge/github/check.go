package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// LoopContext is the commit status that carries the merge verdict.
const LoopContext = "pdca/loop"

// MaxDescription is the most characters that a status's description may hold.
const MaxDescription = 140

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
	Context     string    `json:"context"`
	State       State     `json:"state"`
	Description string    `json:"description"`
	TargetURL   string    `json:"target_url,omitempty"`
	CreatedAt   time.Time `json:"created_at,omitzero"`
}

// SetStatus posts a status on a commit.
func (c *Client) SetStatus(ctx context.Context, commit record.ObjectID, status Status) error {
	// The latest status wins, so posting one twice does no harm.
	_, err := submit[Status](ctx, c, request{method: http.MethodPost, address: c.url("/statuses/%s", commit), repeatable: true}, status)
	return err
}

// Statuses lists every status ever posted on a commit, newest first.
func (c *Client) Statuses(ctx context.Context, commit record.ObjectID) ([]Status, error) {
	return list[Status](ctx, c, c.url("/commits/%s/statuses", commit), nil)
}

// Check is where a commit status or a check run stands.
type Check struct {
	Name  string
	State State
}

// Checks lists the latest status of each context and the latest check run of
// each name on a commit. As in GitHub's rules, neutral and skipped are Success.
func (c *Client) Checks(ctx context.Context, commit record.ObjectID) ([]Check, error) {
	statuses, err := c.Statuses(ctx, commit)
	if err != nil {
		return nil, err
	}
	var checks []Check
	seen := map[string]bool{}
	for _, s := range statuses {
		if key := strings.ToLower(s.Context); !seen[key] {
			seen[key] = true
			checks = append(checks, Check{Name: s.Context, State: s.State})
		}
	}
	type checkRun struct{ Name, Conclusion string }
	type page struct {
		Runs []checkRun `json:"check_runs"`
	}
	runs, err := listIn(ctx, c, c.url("/commits/%s/check-runs", commit), nil, func(p page) []checkRun { return p.Runs })
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		state := Failure
		switch run.Conclusion {
		case "":
			state = Pending
		case "success", "neutral", "skipped":
			state = Success
		}
		checks = append(checks, Check{Name: run.Name, State: state})
	}
	return checks, nil
}

// Run is a run of a workflow.
type Run struct {
	URL   string `json:"html_url"`
	Suite string `json:"check_suite_node_id"`
	Event string `json:"event"`
	// Path is the workflow's file, which "@<ref>" may follow.
	Path       string          `json:"path"`
	Conclusion string          `json:"conclusion"`
	CreatedAt  time.Time       `json:"created_at"`
	Branch     string          `json:"head_branch"`
	Commit     record.ObjectID `json:"head_sha"`
	Repo       Repository      `json:"head_repository"`
	HeadCommit struct {
		Tree record.ObjectID `json:"tree_id"`
	} `json:"head_commit"`
}

// Runs lists the latest hundred workflow runs for branches of a name, in this
// repository or its forks, newest first.
func (c *Client) Runs(ctx context.Context, branch string) ([]Run, error) {
	page, err := get[struct {
		Runs []Run `json:"workflow_runs"`
	}](ctx, c, c.url("/actions/runs?per_page=%d&branch=%s", pageSize, url.QueryEscape(branch)))
	if err != nil {
		return nil, err
	}
	return page.Runs, nil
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

// Jobs lists the jobs of every attempt at a run, with what they raised.
func (c *Client) Jobs(ctx context.Context, run Run) ([]Job, error) {
	answer, err := graphQL[struct {
		Node struct {
			CheckRuns struct {
				TotalCount int
				Nodes      []Job
			}
		}
	}](ctx, c, jobsQuery, variables{ID: run.Suite})
	if err != nil {
		return nil, err
	}
	jobs := answer.Node.CheckRuns
	if jobs.TotalCount > len(jobs.Nodes) {
		return nil, fmt.Errorf("%s has over 100 jobs; give the gates a workflow of their own", run.URL)
	}
	return jobs.Nodes, nil
}
