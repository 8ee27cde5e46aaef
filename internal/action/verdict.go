package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/handler/check"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// maxRounds bounds how often a verdict is made anew because the pull request changed under it.
const maxRounds = 3

// answer is the Action's answer on one pull request.
type answer struct {
	pull *forge.Pull
	// view is nil when err says why the loop could not be read.
	view *load.View
	err  error
	// gated is false while the loop waits for gate results, and run is what there is of them.
	gated bool
	run   *forge.Run
	// outdated is set when the target has moved since the gates ran.
	outdated bool
	// unwatched is set when GitHub would tell us of no edit or retarget.
	unwatched bool
	// since is what changed since the last decision, for the comment. It may be nil.
	since *render.Since

	state  forge.State
	reason string
}

// onPulls posts the verdict on the event's head, and reports each pull request that has it.
func (j *job) onPulls(ctx context.Context) error {
	// The gates take time, so all else is read after them.
	if err := j.gatesFirst(ctx); err != nil {
		return j.withdraw(ctx, j.event.commit, err)
	}
	for round := 1; ; round++ {
		pulls, err := j.pullsAtHead(ctx)
		if err != nil {
			return j.withdraw(ctx, j.event.commit, err)
		}
		if len(pulls) == 0 {
			j.log.printf("No pull request has this commit as its head.")
			return nil
		}

		head := pulls[0].Head.Commit
		var answers []*answer
		for _, pr := range pulls {
			v := j.judge(ctx, pr)
			if !errors.Is(v.err, errSetUp) {
				answers = append(answers, v)
			}
		}
		if len(answers) == 0 {
			return nil
		}
		if round == 1 {
			j.recheck(ctx, answers[0])
		}
		if err := j.post(ctx, head, answers); err != nil {
			return j.endWithoutStatus(answers[0], err)
		}

		// Another job may have posted a newer verdict while this one was made.
		changed, err := j.changed(ctx, pulls)
		if err != nil {
			return j.withdraw(ctx, head, err)
		}
		if !changed {
			return j.report(ctx, answers)
		}
		if round == maxRounds {
			err := errors.New("the pull request kept changing while it was judged")
			return j.withdraw(ctx, head, err)
		}
	}
}

// judge derives the state of a pull request. Of what its code wrote, it believes only the gates' rows.
func (j *job) judge(ctx context.Context, pr *forge.Pull) *answer {
	v := &answer{pull: pr, gated: true}
	if view, err := j.derive(ctx, v); err != nil {
		v.err = err
	} else {
		v.view = view
	}
	v.decide()
	if errors.Is(v.err, errSetUp) {
		j.log.printf("Pull request %d gets no verdict: %s.", pr.Number, v.err)
		return v
	}
	j.log.printf("Pull request %d: %s. %s", pr.Number, v.state, v.reason)
	return v
}

// derive returns the view of v's pull request, and notes in v what it learns of the gates' run.
func (j *job) derive(ctx context.Context, v *answer) (*load.View, error) {
	l, err := j.open(ctx, v.pull)
	if err != nil {
		return nil, err
	}
	if err := refuseSetUp(l); err != nil {
		return nil, err
	}
	head, err := j.repo.Commit(v.pull.Head.Commit)
	if err != nil {
		return nil, err
	}
	v.unwatched = skipsWorkflows(head.Message)
	if err := hosted.Attest(ctx, l); err != nil {
		return nil, err
	}
	ran := j.ran
	checked, err := check.WithRows(ctx, l, func(view *load.View) ([]gates.Row, error) {
		rows, err := ran.source(view)
		if errors.Is(err, gating.ErrNoRows) {
			found, findErr := j.findResults(ctx, view, v.pull.Head.Repo)
			v.run = found.run
			if findErr != nil {
				return nil, findErr
			}
			ran = found.results
			rows, err = ran.source(view)
		}
		if errors.Is(err, gating.ErrNoRows) && v.pull.Merged() {
			rows, err = reportedRows(view)
		}
		v.gated = err == nil
		return rows, err
	})
	if err != nil {
		return nil, err
	}
	if v.gated && ran != nil && l.Behind() && len(ran.Rows) > 0 {
		checked.Notes = append(checked.Notes, ran.describeMerge(l.Onto))
		v.outdated = ran.Onto != l.Onto.Tip.ID
	}
	return checked, nil
}

// endWithoutStatus ends a job that could not set the status. With a token that only
// reads, which is all that a fork gets, the job's own result is the verdict.
func (j *job) endWithoutStatus(v *answer, err error) error {
	isForksRun := v.pull.FromFork() && sandboxed(j.event.name)
	if isForksRun && errors.Is(err, forge.ErrForbidden) {
		j.log.annotate("warning", "A fork's run cannot post "+forge.LoopContext+". "+
			"The workflows that git pdca init --action writes can.", nil)
		return cmp.Or(j.conclude(v), v.stop())
	}
	err = fmt.Errorf("post the status, which takes the permission statuses: write: %w", err)
	return errors.Join(err, j.conclude(v))
}

// stop is the error with which `check` would end.
func (v *answer) stop() error {
	switch {
	case v.err != nil:
		return v.err
	case v.state == forge.Success:
		return nil
	case v.view.Status() == verdict.Pass:
		return fault.Heldf("%s", v.reason)
	}
	return v.view.Err()
}
