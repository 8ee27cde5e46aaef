package orchestrate

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// budget caps what the runners of one run take, in all its lanes. It is safe for concurrent use.
// A cap stops only runners, so what they have finished is still gated and put on the line.
type budget struct {
	maxUSD   float64
	deadline time.Time
	// outOfTime is the error of each step that the deadline stops.
	outOfTime error

	mu       sync.Mutex
	spentUSD float64
	// paused is when the usage limit that the run last met resets.
	paused time.Time
}

func newBudget(driver config.Driver, opts Options) *budget {
	maxTime := cmp.Or(opts.MaxTime, time.Duration(driver.MaxRunSecs)*time.Second)
	return &budget{
		maxUSD:   cmp.Or(opts.MaxUSD, driver.MaxRunUSD),
		deadline: time.Now().Add(maxTime),
		outOfTime: fault.Heldf(
			"the run reached its cap of %s; run the command again to go on, or raise --max-time", maxTime),
	}
}

// meter returns a step that starts only within the budget, is stopped at the deadline, and is charged for its calls.
func (b *budget) meter(step drive.Step) drive.Step {
	return func(ctx context.Context, t *drive.Txn) error {
		if err := b.awaitReset(ctx); err != nil {
			return err
		}
		if err := b.requireLeft(); err != nil {
			return err
		}
		timed, cancel := context.WithDeadlineCause(ctx, b.deadline, b.outOfTime)
		defer cancel()
		before := len(callsOf(t.View))
		err := step(timed, t)
		b.charge(callsSince(t.View, before))
		if err != nil && errors.Is(context.Cause(timed), b.outOfTime) && !errors.Is(err, b.outOfTime) {
			return b.outOfTime // Whatever the deadline cut short did not fail of itself.
		}
		return err
	}
}

// requireLeft returns a hold if either cap has been reached.
func (b *budget) requireLeft() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.spentUSD >= b.maxUSD:
		return fault.Heldf(
			"the run spent $%.2f, and its cap is $%g; run the command again to go on, or raise --max-usd",
			b.spentUSD, b.maxUSD)
	case !time.Now().Before(b.deadline):
		return b.outOfTime
	}
	return nil
}

func (b *budget) charge(calls []record.Call) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, c := range calls {
		if c.CostUSD != nil {
			b.spentUSD += max(*c.CostUSD, 0)
		}
	}
}

// callsOf lists the calls that a loop has on record.
func callsOf(v *load.View) []record.Call {
	if v.Snapshot.Bundle.Telemetry == nil {
		return nil
	}
	return v.Snapshot.Bundle.Telemetry.Calls
}

// callsSince lists those after the first n.
func callsSince(v *load.View, n int) []record.Call {
	calls := callsOf(v)
	return calls[min(n, len(calls)):]
}
