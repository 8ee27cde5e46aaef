package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/secret"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// decide sets the status: the one that verdict requires, or that of the error which left us without a view.
func (v *answer) decide() {
	if v.view == nil {
		// The reason is posted, and an error may quote a URL or a header.
		v.state, v.reason = forge.Failure, secret.Set{}.Mask(v.err.Error())
		if fault.KindOf(v.err) == fault.Infra {
			v.state = forge.Errored
		}
		return
	}
	v.take(verdict.RequiredOf(v.view.Verdict, v.view.Snapshot, verdict.Submission{
		Pull: v.pull, IntoQueue: strings.HasPrefix(v.pull.Base.Branch, "gh-readonly-queue/"),
		Unwatched: v.unwatched, Gated: v.gated,
	}))
}

func (v *answer) take(required verdict.Required) {
	v.state, v.reason = required.State, required.Reason
	switch {
	case required.AwaitsGates && v.pull.Merged():
		v.state, v.reason = forge.Failure, "no result of its gates is on record"
	case required.AwaitsGates:
		v.state, v.reason = whyNoResults(v.run)
	}
}

// skipsWorkflows reports whether a head with this message starts no pull_request
// run. A review still starts one, so nothing would take a success back.
func skipsWorkflows(message string) bool {
	message = strings.ToLower(message)
	marks := []string{
		"[skip ci]", "[ci skip]", "[no ci]", "[skip actions]", "[actions skip]",
		"\nskip-checks:true", "\nskip-checks: true",
	}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(message, mark) })
}

// The ways to move a status that no decision moves.
const (
	byRecheck = "comment /pdca recheck"
	byNewRun  = "push, or close and reopen the pull request"
)

// whyNoResults says why there are no gate results and what brings them, from the latest run.
func whyNoResults(run *forge.Run) (forge.State, string) {
	if run == nil {
		return forge.Pending, "waiting for the gates to run; if they have, " + byRecheck + "; to start them, " + byNewRun
	}
	switch run.Conclusion {
	case forge.Unfinished:
		return forge.Pending, "waiting for the gates to run; if they have ended, " + byRecheck
	case forge.Held:
		return forge.Pending, "waiting for a maintainer to let the gates run, with the button Approve and run"
	case forge.Succeeded, forge.Cancelled:
		return forge.Pending, "the gates must run again; " + byRecheck
	default:
		return forge.Errored, "the gates' workflow left no results for this content; see its log, then " + byRecheck
	}
}

// worstFirst orders the states of a status.
var worstFirst = []forge.State{forge.Errored, forge.Failure, forge.Pending, forge.Success}

// post sets the status on a commit to the worst answer among the open pull requests
// that have it. With none open, the first answer is on one that has ended.
func (j *job) post(ctx context.Context, commit record.ObjectID, answers []*answer) error {
	counted := slices.DeleteFunc(slices.Clone(answers), func(v *answer) bool { return !v.pull.Open() })
	if len(counted) == 0 {
		ended := answers[0].pull
		if !ended.Merged() {
			// Whoever opens the next pull request with this commit must not find it green.
			reason := fmt.Sprintf("pull request %d was closed", ended.Number)
			return j.setStatus(ctx, commit, forge.Failure, reason, j.runURL)
		}
		counted = answers[:1]
	}
	worst := slices.MinFunc(counted, func(a, b *answer) int {
		return slices.Index(worstFirst, a.state) - slices.Index(worstFirst, b.state)
	})
	reason, url := worst.reason, j.runURL
	if len(counted) > 1 && worst.state != forge.Success {
		reason = fmt.Sprintf("pull request %d has this commit: %s", worst.pull.Number, reason)
	}
	if worst.run != nil {
		url = worst.run.URL
	}
	return j.setStatus(ctx, commit, worst.state, reason, url)
}

func (j *job) setStatus(ctx context.Context, commit record.ObjectID, state forge.State, reason, url string) error {
	// GitHub refuses a description with a character outside the basic plane.
	reason = strings.Map(func(r rune) rune { return min(r, unicode.ReplacementChar) }, render.Line(reason))
	// An error is nobody's turn, so its status says how to try again, however long its cause is.
	again := "; " + byRecheck
	if state == forge.Errored && !strings.Contains(reason, byRecheck) {
		reason = render.Clip(reason, github.MaxDescription-len(again)) + again
	}
	return j.hub.SetStatus(ctx, commit, forge.Status{
		Context:     forge.LoopContext,
		State:       state,
		Description: render.Clip(reason, github.MaxDescription),
		TargetURL:   url,
	})
}

// withdraw replaces whatever status a commit has, when no verdict could be made.
// It returns the cause, joined with any error of its own.
func (j *job) withdraw(ctx context.Context, commit record.ObjectID, cause error) error {
	if commit == "" || j.mode == modeGates {
		return cause
	}
	return errors.Join(cause, j.setStatus(ctx, commit, forge.Errored, cause.Error(), j.runURL))
}

// suspend takes back a success as soon as something has happened that may undo
// it, such as an edit. The end of that run brings the new verdict.
func (j *job) suspend(ctx context.Context) error {
	statuses, err := j.hub.Statuses(ctx, j.event.commit)
	if err != nil {
		return err
	}
	latest := slices.IndexFunc(statuses, func(s forge.Status) bool {
		return strings.EqualFold(s.Context, forge.LoopContext)
	})
	if latest < 0 || statuses[latest].State != forge.Success {
		return nil
	}
	// This job may be so late that the verdict already knows of what happened.
	if statuses[latest].CreatedAt.After(j.event.run.CreatedAt) {
		return nil
	}
	const reason = "checking what has changed; if this stays, " + byRecheck
	return j.setStatus(ctx, j.event.commit, forge.Pending, reason, j.event.run.URL)
}
