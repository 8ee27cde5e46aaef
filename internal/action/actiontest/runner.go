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

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
	"github.com/git-pdca/gh-pdca/internal/proc"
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

// Result is what a job left.
type Result struct {
	Exit         int
	Log, Summary string
	Outputs      map[string]string
	// Took is the time of the Action's step.
	Took time.Duration
	// Calls counts its requests to the API.
	Calls int
	// Fetched counts the bytes that it fetched with git.
	Fetched int64
	// Next is the workflow_run event that follows the job.
	Next githubtest.Event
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
	started, calls, sent := time.Now(), hub.Served(), hub.Sent()
	log, err := proc.Output(context.Background(), proc.Cmd{Argv: []string{r.Program}, Dir: file("work"), Env: env})
	result := Result{
		Exit:    max(proc.ExitCode(err), 0),
		Log:     string(log),
		Outputs: map[string]string{},
		Took:    time.Since(started),
		Calls:   hub.Served() - calls,
		Fetched: hub.Sent() - sent,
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
	conclusion := forge.Succeeded
	if result.Exit != 0 {
		conclusion = "failure"
	}
	result.Summary = string(summary)
	result.Next, err = r.File(job, event, conclusion, result.Log)
	return result, err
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
