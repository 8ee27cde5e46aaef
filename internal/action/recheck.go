package action

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/forge"
)

// recheck does the part of `/pdca recheck` that a new verdict does not: it runs the gates again if
// they left no results, gave no verdict, or ran before the target moved. Any other red gate has answered.
func (j *job) recheck(ctx context.Context, v *answer) {
	if !j.event.recheckBy.IsPerson() || !v.needsRerun() {
		return
	}
	if err := j.rerun(ctx, v); err != nil {
		j.log.annotate("warning", "The gates were not run again: "+err.Error(), nil)
		if !v.outdated {
			v.reason = "the gates could not be run again; " + byNewRun
		}
	}
}

// needsRerun reports whether another attempt at the gates' run could change the answer.
func (v *answer) needsRerun() bool {
	if !v.pull.Open() || v.run == nil || v.run.Conclusion == forge.Unfinished || v.run.Conclusion == forge.Held {
		return false
	}
	return v.outdated || v.state == forge.Errored || v.state == forge.Pending && !v.gated
}

// rerun starts the gates' run again, if whoever asked is the author or may write.
func (j *job) rerun(ctx context.Context, v *answer) error {
	asker := j.event.recheckBy.Login
	if !strings.EqualFold(asker, v.pull.User.Login) {
		can, err := j.hub.CanWrite(ctx, asker)
		if err != nil {
			return err
		}
		if !can {
			j.log.printf("The gates were not run again: %s is not the author, and has no write permission.", asker)
			return nil
		}
	}
	if v.run.Commit != v.pull.Head.Commit {
		return errors.New("GitHub has no run of the head")
	}
	if err := j.hub.Rerun(ctx, *v.run); err != nil {
		return fmt.Errorf("it takes the permission actions: write, and a run of the last 30 days: %w", err)
	}
	j.restarted = v.run
	v.run.Conclusion = forge.Unfinished
	v.state, v.reason = whyNoResults(v.run)
	return nil
}

// maxRerunWait bounds the minutes that are spent on waiting. The status says what to do after that.
const maxRerunWait = 30 * time.Minute

// afterRerun waits for the gates that this job ran again, and makes their verdict. GitHub starts
// no workflow for what a job's token has caused, so no other job may hear of their end.
func (j *job) afterRerun(ctx context.Context) error {
	if j.restarted == nil {
		return nil
	}
	j.log.printf("Waiting for the gates to end: %s", j.restarted.URL)
	deadline := time.Now().Add(maxRerunWait)
	// The longest pause keeps well within a token's 1,000 requests an hour.
	for pause := time.Second / 2; time.Now().Before(deadline); pause = min(2*pause, 30*time.Second) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
		run, err := j.hub.Run(ctx, j.restarted.Number)
		if err != nil {
			return fmt.Errorf("wait for the gates; once they have ended, %s: %w", byRecheck, err)
		}
		if run.Attempt > j.restarted.Attempt && run.Conclusion != forge.Unfinished {
			j.event.run, j.event.recheckBy = run, forge.User{}
			return j.onPulls(ctx)
		}
	}
	j.log.annotate("warning", "The gates are still running. Once they have ended, "+byRecheck+".", nil)
	return nil
}
