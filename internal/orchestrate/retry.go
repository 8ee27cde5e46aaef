package orchestrate

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/runner"
)

// next takes every step of a loop that needs nobody, within the run's budget. After a runner's crash or timeout it
// tries again, since nobody is there to. A builder then goes on from the work that it left.
func (t *turn) next(ctx context.Context, l *load.Loop) error {
	// failed are the calls of a step that has just failed.
	var failed []record.Call
	opts := next.Options{NoRunners: !t.job.asked, AroundRunners: func(step drive.Step) drive.Step {
		return func(ctx context.Context, txn *drive.Txn) error {
			before := len(callsOf(txn.View))
			err := t.budget.meter(step)(ctx, txn)
			if err != nil {
				failed = callsSince(txn.View, before)
			}
			return err
		}
	}}
	for retries, most := 0, t.p.Config.Driver.MaxRetries; ; {
		failed = nil
		v, err := next.Run(ctx, l, opts)
		if v != nil {
			t.job.view = v
		}
		call, mayRetry := mishap(failed)
		switch {
		case err == nil, ctx.Err() != nil:
			return err
		case t.pauses(err):
			continue
		case fault.KindOf(err) != fault.Infra, !mayRetry, retries == most:
			return err
		}
		retries++
		what := "crashed"
		if call.Ending == record.TimeLimit {
			what = "timed out"
		}
		text := fmt.Sprintf("%s: the %s %s; retry %d of %d", l.ID.Short(), call.Role, what, retries, most)
		t.p.Tell(load.Event{Loop: l.ID, Text: text})
	}
}

// pauses reports whether err is a usage limit that the run now waits out. That costs no retry.
func (t *turn) pauses(err error) bool {
	limit, ok := errors.AsType[*runner.LimitError](err)
	if !ok {
		return false
	}
	until, paused := t.budget.pauseUntil(limit.Resets)
	if paused {
		text := fmt.Sprintf("%s reached its usage limit, so the run is paused until %s",
			limit.Runner, until.Local().Format("15:04 MST"))
		t.p.Tell(load.Event{Loop: t.job.id, Text: text})
	}
	return paused
}

// mishap returns a call that crashed or timed out. Any other failure would only come again.
func mishap(calls []record.Call) (record.Call, bool) {
	for _, c := range calls {
		if c.Ending == record.Crashed || c.Ending == record.TimeLimit {
			return c, true
		}
	}
	return record.Call{}, false
}
