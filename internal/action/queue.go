package action

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/driver"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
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
	} else if v.state == forge.Pending {
		v.state = forge.Failure // Nobody decides on a commit in the queue.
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
	queued, err := l.InQueue(ctx, j.event.queue, j.event.commit)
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
	queued, err := v.view.Loop.InQueue(ctx, j.event.queue, j.event.commit)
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
	if errors.Is(err, driver.ErrNoRows) {
		v.state, v.reason = awaitGates(found.run)
		return nil
	}
	if err != nil {
		return err
	}
	atHead := v.view.Snapshot.Current().Gates
	for _, row := range rows {
		if blocksQueue(row.GateResult, atHead.Row(row.ID)) {
			v.state = forge.Failure
			v.reason = fmt.Sprintf("with the changes ahead of it, gate %s says %s: %s",
				row.ID, row.Result, row.Evidence)
		}
	}
	return nil
}

// blocksQueue reports whether a gate's result on the queue's commit is bad news.
// atHead is its result on the pull request's head, or nil.
func blocksQueue(row record.GateResult, atHead *record.GateResult) bool {
	isAdvice := !row.Gating && row.Result.Red() && row.Result != record.NoVerdict
	if row.Result == record.Pass || isAdvice {
		return false
	}
	// What a person waived or cleared on the head is no news here.
	return atHead == nil || atHead.Result != row.Result
}
