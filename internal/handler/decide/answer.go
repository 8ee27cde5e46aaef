package decide

import (
	"context"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Answer signs and commits what a person made of a sheet: the clearances, and then the decision
// if there is one. Its Content must be View.Shown, so that nothing is signed as seen that was not.
// It returns the last decision that it made, or nil if all was on record already.
//
// A fault in the answer itself stops it before anything is signed. If the decision is then
// refused, as an accept is while a finding stays open, the clearances stand.
func Answer(ctx context.Context, t *drive.Txn, person *Person, answer sheet.Answer) (*record.Decision, error) {
	if err := t.View.RequireLatest(ctx); err != nil {
		return nil, err
	}
	answer, err := Checked(t.View, answer)
	if err != nil {
		return nil, err
	}
	var last *record.Decision
	for _, clearance := range answer.Clears {
		d, err := Make(ctx, t, person, func(v *load.View) (*record.Decision, error) {
			return Clear(v, []string{clearance.ID}, clearance.Reason)
		})
		if err != nil {
			return nil, err
		}
		if d != nil {
			last = d
		}
	}
	if answer.Token == "" {
		return last, nil
	}
	if answer.Token == record.TokenAccept {
		if err := finishRecords(ctx, t); err != nil {
			return nil, err
		}
	}
	return Make(ctx, t, person, func(v *load.View) (*record.Decision, error) {
		d, err := signoff(v, answer.Token, answer.Reason)
		if err != nil && last != nil {
			return nil, fmt.Errorf("%w; what you cleared or waived is signed", err)
		}
		if err != nil {
			return nil, err
		}
		d.Comments = answer.Comments
		return d, nil
	})
}

// finishRecords writes the records that a waived gate held up. They say nothing that was not shown.
// It runs no gate and no review, since the person would accept what those find without having seen it.
func finishRecords(ctx context.Context, t *drive.Txn) error {
	steps := next.Steps(next.Options{NoGates: true, NoRunners: true})
	delete(steps.Actions, verdict.Archive)
	return t.TakeSteps(ctx, steps)
}

// Checked returns an answer as Answer would sign it, with each comment's code read from the
// commits, or else says what is wrong with it. It signs nothing.
func Checked(v *load.View, answer sheet.Answer) (sheet.Answer, error) {
	if err := RequireShown(v, answer.Content); err != nil {
		return answer, err
	}
	for _, clearance := range answer.Clears {
		if _, err := Clear(v, []string{clearance.ID}, clearance.Reason); err != nil {
			return answer, err
		}
		if err := CheckReason(clearance.Reason); err != nil {
			return answer, err
		}
	}
	if err := checkDecision(answer); err != nil {
		return answer, err
	}
	var err error
	answer.Comments, err = quoted(v, answer.Comments)
	return answer, err
}

// RequireShown returns a hold unless the loop is still what a seal, or its first digits, named.
func RequireShown(v *load.View, content record.Seal) error {
	if !record.IsSealPrefix(string(content)) {
		return fault.Usagef("%q names no content: that takes %d to 40 hex digits", content, record.ShortestSeal)
	}
	if !v.StillShows(v.Snapshot, content) {
		return fault.Heldf("nothing was signed: %s has changed since it was shown to you, in its code, its brief "+
			"or what was found; look again with %s", v.Loop.ID.Short(), v.Snapshot.Command("signoff"))
	}
	return nil
}

func checkDecision(answer sheet.Answer) error {
	token, unexplained := answer.Token, tidy(answer.Reason) == ""
	switch {
	case token != "" && token != record.TokenAccept && !token.Refuses():
		return fault.Usagef("%q is not a decision", token)
	case token.Iterates() && unexplained && len(answer.Comments) == 0:
		return fault.Usagef("--%s needs --reason or --comment, which tells the next person why", token)
	case token == record.TokenDiscontinue && unexplained:
		return fault.Usagef("--%s needs --reason, which tells the next person why", token)
	}
	return CheckReason(answer.Reason)
}
