// Package actiontest plays GitHub's runner for tests and the benchmark: it runs
// pdca-action against the fake GitHub, with the token that GitHub would give
// the job, and files the run.
package actiontest

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// Runner runs jobs of one repository.
type Runner struct {
	Repo *githubtest.Repo
	// Program is pdca-action, and Env what it starts from: at least PATH and HOME.
	Program string
	Env     []string
	// Dir is scratch space.
	Dir string
}

// Job is a job whose last step is the Action.
type Job struct {
	// Workflow is the path of the workflow's file.
	Workflow string
	// Permissions map a scope to "read" or "write".
	Permissions map[string]string
	// Checkout makes a shallow checkout first, which leaves its token behind.
	Checkout bool
	Inputs   map[string]string
	// Again is a job that a person reran.
	Again bool
}

// Shipped returns the job of a workflow that `init` writes, as that file has it.
func Shipped(file string) (Job, error) {
	type permissions map[string]string
	var workflow struct {
		Permissions permissions
		Jobs        map[string]struct {
			Permissions permissions
			Steps       []struct {
				Uses string
				With map[string]string
			}
		}
	}
	err := yaml.Unmarshal(render.Workflows("acme/gh-pdca@v1")[file], &workflow)
	job := Job{Workflow: file, Permissions: workflow.Permissions}
	for _, only := range workflow.Jobs {
		if only.Permissions != nil {
			job.Permissions = only.Permissions
		}
		for _, step := range only.Steps {
			job.Checkout, job.Inputs = job.Checkout || strings.HasPrefix(step.Uses, "actions/checkout"), step.With
		}
	}
	return job, err
}

// Token returns the job's token, which for a fork's own event only reads.
func (job Job) Token(repo *githubtest.Repo, event githubtest.Event) string {
	var scopes []string
	for scope, level := range job.Permissions {
		if event.From() != repo && event.Name != "pull_request_target" {
			level = "read"
		}
		scopes = append(scopes, scope+":"+level)
	}
	return repo.JobToken(scopes...)
}

// OneStep returns a job that does everything in one step.
func OneStep() Job {
	return Job{
		Workflow: ".github/workflows/loop.yml",
		Checkout: true,
		Inputs:   map[string]string{},
		Permissions: map[string]string{
			"actions": "read", "checks": "read", "contents": "write", "pull-requests": "write", "statuses": "write",
		},
	}
}

// Result is what a job left.
type Result struct {
	Exit         int
	Log, Summary string
	Outputs      map[string]string
	// Took is the time of the Action's step.
	Took time.Duration
	// Calls counts its requests to the API.
	Calls int
	// Next is the workflow_run event that follows the job.
	Next githubtest.Event
}

// Split runs the two workflows that `init` writes, as GitHub would for an event,
// and returns their jobs in order. The last is the verdict's.
func (r Runner) Split(event githubtest.Event) ([]Result, error) {
	gates, gatesErr := Shipped(render.FileGatesWorkflow)
	verdict, verdictErr := Shipped(render.FileVerdictWorkflow)
	err := errors.Join(gatesErr, verdictErr)
	var results []Result
	run := func(job Job, event githubtest.Event) (next githubtest.Event) {
		if err == nil {
			var result Result
			result, err = r.Run(job, event)
			results, next = append(results, result), result.Next
		}
		return next
	}
	if event.Name != "issue_comment" {
		run(verdict, r.Request(gates, event))
		event = run(gates, event)
	}
	run(verdict, event)
	return results, err
}

// Request files a job's run as not ended, and returns the workflow_run event that tells of it.
func (r Runner) Request(job Job, event githubtest.Event) githubtest.Event {
	return r.Repo.Record(githubtest.Run{Event: event, Workflow: job.Workflow, Job: filepath.Base(job.Workflow)})
}

// Run runs one job.
func (r Runner) Run(job Job, event githubtest.Event) (Result, error) {
	dir, err := os.MkdirTemp(r.Dir, "job")
	if err != nil {
		return Result{}, err
	}
	hub, token := r.Repo.Hub(), job.Token(r.Repo, event)
	file := func(name string) string { return filepath.Join(dir, name) }
	if err := os.Mkdir(file("work"), 0o777); err != nil {
		return Result{}, err
	}
	if err := os.WriteFile(file("event"), event.Payload, 0o666); err != nil {
		return Result{}, err
	}
	if job.Checkout {
		if err := r.checkout(file("work"), token, event); err != nil {
			return Result{}, err
		}
	}
	env := slices.Concat(r.Env, []string{
		"GITHUB_REPOSITORY=" + r.Repo.Name,
		"GITHUB_SERVER_URL=" + hub.URL,
		"GITHUB_API_URL=" + hub.API,
		"GITHUB_RUN_ID=1",
		"GITHUB_EVENT_NAME=" + event.Name,
		"GITHUB_EVENT_PATH=" + file("event"),
		"GITHUB_OUTPUT=" + file("output"),
		"GITHUB_STEP_SUMMARY=" + file("summary"),
		"GITHUB_WORKSPACE=" + file("work"),
		"RUNNER_TEMP=" + dir,
		"GITHUB_WORKFLOW_REF=" + r.Repo.Name + "/" + job.Workflow + "@refs/heads/main",
		"INPUT_TOKEN=" + token,
	})
	if job.Again {
		env = append(env,
			"GITHUB_RUN_ATTEMPT=2")
	}
	for _, name := range slices.Sorted(maps.Keys(job.Inputs)) {
		env = append(env, "INPUT_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))+"="+job.Inputs[name])
	}
	started, calls := time.Now(), hub.Served()
	log, err := proc.Output(context.Background(), proc.Cmd{Argv: []string{r.Program}, Dir: file("work"), Env: env})
	result := Result{
		Exit:    max(proc.ExitCode(err), 0),
		Log:     string(log),
		Outputs: map[string]string{},
		Took:    time.Since(started),
		Calls:   hub.Served() - calls,
	}
	if exit, ok := errors.AsType[*proc.ExitError](err); err != nil && (!ok || exit.Stderr != "") {
		return result, fmt.Errorf("pdca-action: %w", err)
	}
	// A job that stops early writes neither file.
	summary, _ := os.ReadFile(file("summary"))
	outputs, _ := os.ReadFile(file("output"))
	for lines := range slices.Chunk(strings.Split(string(outputs), "\n"), 3) {
		if name, _, ok := strings.Cut(lines[0], "<<"); ok {
			result.Outputs[name] = lines[1]
		}
	}
	conclusion := map[bool]string{true: "success", false: "failure"}[result.Exit == 0]
	result.Summary = string(summary)
	result.Next = r.Repo.Record(githubtest.Run{
		Event: event, Workflow: job.Workflow, Job: filepath.Base(job.Workflow),
		Conclusion: conclusion, Log: result.Log,
	})
	return result, nil
}

func (r Runner) checkout(dir, token string, event githubtest.Event) error {
	server := r.Repo.Hub().URL
	login := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
	for _, args := range [][]string{
		{"init", "-q", "--template="}, {"remote", "add", "origin", server + "/" + r.Repo.Name},
		{"config", "http." + server + "/.extraheader", "AUTHORIZATION: basic " + login},
		{"fetch", "-q", "--depth=1", "origin", string(event.Commit())}, {"checkout", "-q", "--detach", "FETCH_HEAD"},
	} {
		cmd := proc.Cmd{Argv: append([]string{"git"}, args...), Dir: dir, Env: r.Env}
		if _, err := proc.Output(context.Background(), cmd); err != nil {
			return fmt.Errorf("git %s: %w", args[0], err)
		}
	}
	return nil
}
