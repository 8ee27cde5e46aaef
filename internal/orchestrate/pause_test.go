package orchestrate

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
)

func TestAUsageLimitPausesTheRunOnlyIfItResetsInTime(t *testing.T) {
	for name, c := range map[string]struct{ resetsIn, wantPause time.Duration }{
		"before the cap": {2 * time.Hour, 2 * time.Hour},
		"after the cap":  {9 * time.Hour, 0},
		"in the past":    {-time.Hour, shortestPause},
		"at no set time": {0, 0},
	} {
		synctest.Test(t, func(t *testing.T) { // Its clock is not a real one.
			b, began := newBudget(config.Default().Driver, Options{MaxTime: 8 * time.Hour}), time.Now()
			var resets time.Time
			if c.resetsIn != 0 {
				resets = began.Add(c.resetsIn)
			}
			_, paused := b.pauseUntil(resets)
			if err := b.awaitReset(t.Context()); err != nil {
				t.Fatal(err)
			}
			if got := time.Since(began); got != c.wantPause || paused != (got > 0) {
				t.Errorf("%s: paused is %t, for %s; want %s", name, paused, got, c.wantPause)
			}
		})
	}
}
