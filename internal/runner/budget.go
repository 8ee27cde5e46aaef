package runner

import (
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// allowance is what is left of a step's budget.
type allowance struct {
	time    time.Duration
	turns   int64
	dollars float64
}

func allowanceOf(b config.Budget) allowance {
	return allowance{
		time:    time.Duration(b.TimeoutSecs) * time.Second,
		turns:   int64(b.MaxTurns),
		dollars: b.MaxBudgetUSD,
	}
}

// spend takes off what a call used, as far as that is known.
func (a *allowance) spend(c record.Call) {
	a.time -= time.Duration(c.Seconds * float64(time.Second))
	if c.Turns != nil {
		a.turns -= *c.Turns
	}
	if c.CostUSD != nil {
		a.dollars -= *c.CostUSD
	}
}

// usedUp reports whether nothing is left for another call.
func (a *allowance) usedUp() bool { return a.time <= 0 || a.turns <= 0 || a.dollars <= 0 }
