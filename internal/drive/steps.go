package drive

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Step does one thing to a loop, and is done when its commit exists.
type Step func(context.Context, *Txn) error

// Steps says how to take each action that a verdict can ask for. TakeSteps stops at one that is missing.
type Steps struct {
	Actions map[verdict.Action]Step
	// Before, if set, runs ahead of every step, and may change which one is next.
	Before Step
}

// TakeSteps asks the verdict what is next and does it, until that is for someone else.
func (t *Txn) TakeSteps(ctx context.Context, steps Steps) (err error) {
	t.stepping = true
	defer func() {
		t.stepping = false
		err = errors.Join(err, t.flush(ctx, "record the step"))
	}()
	var gated record.Digest
	pulled := false
	for {
		if steps.Before != nil {
			if err := steps.Before(ctx, t); err != nil {
				return err
			}
		}
		before := t.View
		action := before.Step().Action
		step, ours := steps.Actions[action]
		if !ours {
			return nil
		}
		if !pulled {
			if pulled, err = t.pullDecisions(ctx); err != nil {
				return err
			}
			if pulled {
				continue
			}
		}
		noVerdict := before.Status() == verdict.Failed
		if action == verdict.RunGates {
			if noVerdict && gated == before.Snapshot.Tree {
				return nil // A gate that has just given no verdict is not asked again.
			}
			gated = before.Snapshot.Tree
		}
		if err := t.takeWatched(ctx, action, step); err != nil {
			return err
		}
		if t.View == before && !noVerdict {
			return fmt.Errorf("the step %s changed nothing: %s", action, before.Reason())
		}
	}
}
