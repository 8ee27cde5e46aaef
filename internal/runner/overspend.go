package runner

import (
	"context"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// usagePoll is how often a running command's report of its usage is read.
const usagePoll = 500 * time.Millisecond

// exceededBy returns the limit that a call says it has passed, or "".
func (a *allowance) exceededBy(usage record.Call) record.Ending {
	switch {
	case usage.CostUSD != nil && *usage.CostUSD > a.dollars:
		return record.CostLimit
	case usage.Turns != nil && *usage.Turns > a.turns:
		return record.TurnLimit
	}
	return ""
}

// watchUsage calls stop once the command reports more than it was allowed. It returns then, or when ctx ends.
func (p commandParser) watchUsage(ctx context.Context, stop func()) {
	tick := time.NewTicker(usagePoll)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			usage, _ := p.readUsage() // The file may be half written. It is judged when the command has ended.
			if p.allowed.exceededBy(usage) != "" {
				stop()
				return
			}
		}
	}
}
