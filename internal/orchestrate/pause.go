package orchestrate

import (
	"context"
	"time"
)

// shortestPause keeps a run from asking again and again when a reset time that a runner gave has passed.
const shortestPause = time.Minute

// pauseUntil holds back the runners of every lane until a usage limit resets, and returns when that is.
// It reports false, and pauses nothing, if that time is not known or the run must end before it.
func (b *budget) pauseUntil(resets time.Time) (time.Time, bool) {
	if resets.IsZero() {
		return resets, false
	}
	if time.Until(resets) <= 0 {
		resets = time.Now().Add(shortestPause)
	}
	if !resets.Before(b.deadline) {
		return resets, false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if resets.After(b.paused) {
		b.paused = resets
	}
	return b.paused, true
}

// awaitReset returns once the run is not paused.
func (b *budget) awaitReset(ctx context.Context) error {
	for {
		b.mu.Lock()
		left := time.Until(b.paused)
		b.mu.Unlock()
		if left <= 0 {
			return nil
		}
		// A timer stands still while the machine sleeps, so the clock is read again from time to time.
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(left, shortestPause)):
		}
	}
}
