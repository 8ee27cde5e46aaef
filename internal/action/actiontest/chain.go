package actiontest

import (
	"cmp"
	"errors"
	"path/filepath"
	"time"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// chain plays the two workflows that `init` writes, and collects the jobs that start.
type chain struct {
	Runner
	gates, verdict Job
	started        []Result
}

// Split runs the two workflows that `init` writes, as GitHub would for an event,
// and returns the jobs that their conditions let start, in order.
func (r Runner) Split(event githubtest.Event) ([]Result, error) {
	gates, gatesErr := Shipped(render.FileGatesWorkflow)
	verdict, verdictErr := Shipped(render.FileVerdictWorkflow)
	if err := errors.Join(gatesErr, verdictErr); err != nil {
		return nil, err
	}
	c := &chain{Runner: r, gates: gates, verdict: verdict}
	follow := c.onPull
	if event.Name == "issue_comment" {
		follow = c.onComment
	}
	err := follow(event)
	return c.started, err
}

// Request files a job's run as not ended, and returns the workflow_run event that tells of it.
func (r Runner) Request(job Job, event githubtest.Event) (githubtest.Event, error) {
	return r.File(job, event, forge.Unfinished, "")
}

// File files a job's run, and returns the workflow_run event that tells of it.
func (r Runner) File(job Job, event githubtest.Event, end forge.Conclusion, log string) (githubtest.Event, error) {
	title, err := expand(job.Title, event)
	if err != nil {
		return githubtest.Event{}, err
	}
	return r.Repo.Record(githubtest.Run{
		Event: event, Workflow: job.Workflow, Job: filepath.Base(job.Workflow), Title: title, Conclusion: end, Log: log,
	}), nil
}

func (c *chain) onPull(event githubtest.Event) error {
	state := forge.Unfinished
	if c.Repo.Holds(event) {
		state = forge.Held
	}
	requested, err := c.File(c.gates, event, state, "")
	if err != nil {
		return err
	}
	if _, err := c.start(c.verdict, requested); err != nil {
		return err
	}
	if state == forge.Held {
		return nil
	}
	return c.runBoth(c.gates, event)
}

// onComment runs the verdict's job and, beside it, the gates that it asks to run again.
// A job's token started those, so their end starts no workflow.
func (c *chain) onComment(event githubtest.Event) error {
	ended := make(chan error, 1)
	go func() {
		_, err := c.start(c.verdict, event)
		ended <- err
	}()
	again := &chain{Runner: c.Runner, gates: c.gates}
	again.gates.Again = true
	for {
		select {
		case err := <-ended:
			c.started = append(again.started, c.started...)
			return err
		case <-time.After(20 * time.Millisecond):
		}
		for _, event := range c.Repo.Reruns() {
			if _, err := again.start(again.gates, event); err != nil {
				return err
			}
		}
	}
}

func (c *chain) runBoth(gates Job, event githubtest.Event) error {
	completed, err := c.start(gates, event)
	if err != nil {
		return err
	}
	_, err = c.start(c.verdict, completed)
	return err
}

// start runs a job if its condition holds, and returns the event that tells of its run's end.
func (c *chain) start(job Job, event githubtest.Event) (githubtest.Event, error) {
	wanted, err := evaluate(cmp.Or(job.Condition, "'always'"), event)
	if err != nil {
		return githubtest.Event{}, err
	}
	if wanted == falsy {
		return c.File(job, event, forge.Skipped, "")
	}
	result, err := c.Run(job, event)
	c.started = append(c.started, result)
	return result.Next, err
}
