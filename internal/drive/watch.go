package drive

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/git-pdca/gh-pdca/internal/activity"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/secret"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// takeWatched takes a step where others can see it: the front end hears of the attempt, and the loop's activity has
// the step while it lasts, and afterwards if it failed.
func (t *Txn) takeWatched(ctx context.Context, action verdict.Action, step Step) error {
	l, attempt := t.Loop, t.View.Attempt()
	l.Project.Tell(load.Event{Loop: l.ID, Attempt: &attempt})
	if l.Detached || l.ID == "" || onlyWritesDown(action) {
		return step(ctx, t)
	}
	store := l.Project.Activity()
	defer store.Hold(l.ID)()
	current := activity.Step{Name: string(action), Node: t.View.Node(), Attempt: attempt.Number, Started: time.Now()}
	store.SetStep(l.ID, current)
	heading := fmt.Sprintf("%s, attempt %d", action, attempt.Number)
	if attempt.Why != "" && action == verdict.Build {
		heading += " (" + attempt.Why + ")"
	}
	store.Note(l.ID, heading)

	err := step(ctx, t)
	l.Project.Tell(load.Event{Loop: l.ID, Attempt: new(t.View.Attempt())})
	switch {
	case err == nil:
		store.ClearStep(l.ID)
		return nil
	case ctx.Err() != nil:
		current.Failure = "the step " + current.Name + " was interrupted"
	default:
		current.Failure = secret.FromEnv(os.Environ()).Mask(err.Error())
	}
	current.Node = t.View.Node()
	store.SetStep(l.ID, current)
	store.Note(l.ID, current.Failure)
	return err
}
