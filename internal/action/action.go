// Package action is the GitHub Action: a front end that runs a pull request's
// gates, and posts the driver's verdict on it. docs/github.md says what each
// mode trusts.
package action

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/git-pdca/gh-pdca/internal/driver"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// mode is the half of the work that a job does.
type mode string

const (
	modeAll     mode = "all"
	modeGates   mode = "gates"
	modeVerdict mode = "verdict"
)

// place is where the records go.
type place string

const (
	toLedger  place = "ledger"
	toBranch  place = "branch"
	toNowhere place = "none"
)

// job is one run of the Action.
type job struct {
	mode   mode
	commit place
	// workflow is the file whose runs' gate results are believed.
	workflow string
	// again is set when a person asked GitHub to run the job again.
	again bool
	event event
	// server is GitHub's address, and url this run's.
	server, url string

	log  *log
	hub  *github.Client
	repo *gitstate.Repo
	// ran is what the gates said in this job, or nil.
	ran *results
}

// Main runs the Action as the environment of a workflow's step describes it,
// and returns its exit code: 3 if infrastructure failed, and 1 for any other error.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	j := &job{log: newLog(os.Stdout)}
	err := j.run(ctx)
	if j.log.resume(); err == nil {
		return 0
	}
	if j.log.annotate("error", err.Error(), nil); fault.KindOf(err) == fault.Infra {
		return 3
	}
	return 1
}

func (j *job) run(ctx context.Context) (err error) {
	if err := j.configure(); err != nil {
		return err
	}
	if j.event, err = readEvent(j.hub.Repo()); err != nil {
		return err
	}
	if j.event.isNone() {
		j.log.printf("This event is about no pull request.")
		return nil
	}
	if j.event.starting {
		return j.suspend(ctx)
	}
	done, err := j.openRepo(ctx)
	if err != nil {
		return errors.Join(err, j.withdraw(ctx, j.event.commit, err))
	}
	defer func() { err = errors.Join(err, done()) }()
	if j.event.queue != "" {
		return j.onQueue(ctx)
	}
	if j.mode == modeGates {
		return j.onlyGates(ctx)
	}
	return j.onPulls(ctx)
}

func (j *job) configure() (err error) {
	for _, name := range []string{"GITHUB_REPOSITORY", "GITHUB_SERVER_URL", "GITHUB_API_URL", "GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"} {
		if os.Getenv(name) == "" {
			return fault.Usagef("%s is not set; pdca-action runs only as a step of a workflow", name)
		}
	}
	if j.mode, err = choice(j.log, "mode", modeAll, modeGates, modeVerdict); err != nil {
		return err
	}
	if j.commit, err = choice(j.log, "commit", toLedger, toBranch, toNowhere); err != nil {
		return err
	}
	repo, err := forge.ParseRepo(os.Getenv("GITHUB_REPOSITORY"))
	if err != nil {
		return err
	}
	j.server = strings.TrimSuffix(os.Getenv("GITHUB_SERVER_URL"), "/")
	j.url = j.server + "/" + repo.String() + "/actions/runs/" + os.Getenv("GITHUB_RUN_ID")
	j.again = cmp.Or(os.Getenv("GITHUB_RUN_ATTEMPT"), "1") != "1"
	if j.workflow = cmp.Or(j.log.input("gates-workflow"), render.FileGatesWorkflow); j.mode != modeVerdict {
		j.workflow = strings.TrimPrefix(workflowFile(os.Getenv("GITHUB_WORKFLOW_REF")), repo.String()+"/")
	}
	if j.log.input("token") == "" {
		return fault.Usagef("the input token is empty; leave it out to use the workflow's own")
	}
	j.hub, err = github.New(os.Getenv("GITHUB_API_URL"), j.log.input("token"), repo)
	return err
}

// workflowFile drops the "@<ref>" that may follow a workflow's path.
func workflowFile(path string) string {
	file, _, _ := strings.Cut(path, "@")
	return file
}

// choice reads an input whose default is the first of the allowed values.
func choice[S ~string](l *log, name string, allowed ...S) (S, error) {
	value := cmp.Or(S(strings.ToLower(l.input(name))), allowed[0])
	if !slices.Contains(allowed, value) {
		return "", fault.Usagef("the input %s cannot be %q%s", name, value, suggest.Hint(value, allowed))
	}
	return value, nil
}

// open reads a pull request's loop.
func (j *job) open(ctx context.Context, pr *forge.Pull) (*driver.Loop, error) {
	return driver.OpenPull(ctx, j.repo, j.hub, pr, driver.Options{Progress: j.log.progress, Connector: github.Connector{}})
}
