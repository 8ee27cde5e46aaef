// Package action is the GitHub Action: a front end that runs a pull request's
// gates, and posts the verdict on it. docs/github.md says what each
// mode trusts.
package action

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/load"
)

// job is one run of the Action.
type job struct {
	settings
	event event

	log  *log
	hub  *github.Client
	repo *gitstate.Repo
	// ran is what the gates said in this job, or nil.
	ran *results
	// restarted is the run that this job asked for another attempt at, or nil.
	restarted *forge.Run
}

// Main runs the Action as the environment of a workflow's step describes it,
// and returns its exit code: 3 if infrastructure failed, and 1 for any other error.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	out := newLog(os.Stdout)
	err := run(ctx, out)
	out.resume()
	if err == nil {
		return 0
	}
	out.annotate("error", err.Error(), nil)
	if fault.KindOf(err) == fault.Infra {
		return 3
	}
	return 1
}

func run(ctx context.Context, out *log) error {
	s, err := readSettings(out.runner)
	if err != nil {
		return err
	}
	j := &job{settings: s, log: out}
	if j.hub, err = github.New(s.apiURL, s.token, s.repoName); err != nil {
		return err
	}
	payload, err := os.ReadFile(s.eventPath)
	if err != nil {
		return fmt.Errorf("read the %s event: %w", s.eventName, err)
	}
	if j.event, err = parseEvent(s.repoName, s.eventName, payload); err != nil {
		return err
	}
	return j.handleEvent(ctx)
}

func (j *job) handleEvent(ctx context.Context) (err error) {
	if j.event.isNone() {
		j.log.printf("This event is about no pull request.")
		return nil
	}
	if j.event.starting {
		return j.suspend(ctx)
	}

	closeRepo, err := j.openRepo(ctx)
	if err != nil {
		return j.withdraw(ctx, j.event.commit, err)
	}
	defer func() { err = errors.Join(err, closeRepo()) }()

	switch {
	case j.event.queue != "":
		return j.onQueue(ctx)
	case j.mode == modeGates:
		return j.gatesJob(ctx)
	default:
		if err := j.onPulls(ctx); err != nil {
			return err
		}
		return j.afterRerun(ctx)
	}
}

// open reads a pull request's loop.
func (j *job) open(ctx context.Context, pr *forge.Pull) (*load.Loop, error) {
	opts := load.Options{Connector: github.Connector{}, Progress: j.log.progress}
	return hosted.Open(ctx, j.repo, j.hub, pr, opts)
}
