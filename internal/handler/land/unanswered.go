package land

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

// errUnanswered says that origin was asked to land a loop, and that whether it did is not known.
var errUnanswered = errors.New("origin did not answer")

func unanswered(why error) error { return fmt.Errorf("%w: %w", errUnanswered, why) }

// push moves origin's target forward. A push that fails may still have arrived, so the target is then read again.
func (c *candidate) push(ctx context.Context, tip gitstate.Commit) error {
	pushErr := c.Project.Repo.PushForward(ctx, tip.ID, c.target.Name)
	if pushErr == nil {
		return nil
	}
	if err := c.fetch(ctx); err != nil {
		return unanswered(pushErr)
	}
	switch now := c.Project.Base.Tip.ID; {
	case now == tip.ID:
		return nil
	case now != c.target.Tip.ID:
		return errTargetMoved
	case proc.ExitCode(pushErr) < 0:
		return unanswered(pushErr) // Git was killed, and origin may still be at work.
	}
	return pushErr
}

// orUnanswered marks the error of a request to the forge, if that was interrupted or lost its connection.
func orUnanswered(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return unanswered(err)
	}
	if _, lost := errors.AsType[net.Error](err); lost {
		return unanswered(err)
	}
	return err
}
