package action

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// onQueue judges a merge queue's commit. It passes if its pull request is still
// complete, and the gates say nothing worse of the commit than of the head.
func (j *job) onQueue(ctx context.Context) error {
	pr, err := j.hub.Pull(ctx, j.event.number)
	if err != nil {
		return j.withdraw(ctx, j.event.commit, err)
	}
	if !pr.Open() {
		j.log.printf("Pull request %d has left the queue.", pr.Number)
		return nil
	}
	if j.mode == modeGates {
		return j.queueGates(ctx, pr)
	}
	v := j.judge(ctx, pr)
	if v.state == forge.Success && v.view.Snapshot.ID != "" {
		if v.err = j.judgeQueued(ctx, v); v.err != nil {
			v.view = nil
			v.decide()
		}
	} else {
		v.take(verdict.Required{State: v.state, Reason: v.reason}.InQueue(nil, nil))
	}
	j.log.printf("In the queue: %s. %s", v.state, v.reason)
	err = errors.Join(
		j.post(ctx, j.event.commit, []*answer{v}),
		j.log.conclude(render.Markdown(v.reason)+"\n", string(v.state), v.view, v.err),
	)
	if fault.KindOf(v.err) == fault.Infra {
		err = errors.Join(err, v.err)
	}
	return err
}

// queueGates is the job that runs the code of a merge queue's commit.
func (j *job) queueGates(ctx context.Context, pr *forge.Pull) error {
	if !j.mayRun(pr) {
		return j.wrongEvent("merge_group")
	}
	l, err := j.open(ctx, pr)
	if err != nil {
		return err
	}
	if l.ID == "" {
		return nil
	}
	queued, err := hosted.InQueue(ctx, l, j.event.queue, j.event.commit)
	if err != nil {
		return err
	}
	ran, err := j.runGates(ctx, queued.Loop, pr.Base.Repo)
	if err != nil {
		return err
	}
	if ran == nil {
		return nil
	}
	return j.concludeGates(ran, nil)
}

// judgeQueued lowers a success by what the gates said of the queue's commit.
func (j *job) judgeQueued(ctx context.Context, v *answer) error {
	queued, err := hosted.InQueue(ctx, v.view.Loop, j.event.queue, j.event.commit)
	if err != nil {
		return err
	}
	if len(v.view.Snapshot.Change) == 0 {
		return nil
	}
	var found earlier
	if j.mayRun(v.pull) {
		found.results, err = j.runGates(ctx, queued.Loop, v.pull.Base.Repo)
	} else {
		found, err = j.findResults(ctx, queued, v.pull.Base.Repo)
	}
	v.run = found.run
	if err != nil {
		return err
	}
	rows, err := found.results.source(queued)
	if errors.Is(err, gating.ErrNoRows) {
		v.state, v.reason = whyNoResults(found.run)
		return nil
	}
	if err != nil {
		return err
	}
	v.take(verdict.Required{State: v.state, Reason: v.reason}.InQueue(v.view.Snapshot, gates.Results(rows)))
	return nil
}
