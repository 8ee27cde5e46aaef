package runner

import (
	"fmt"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// LimitError is a step that met a usage limit. Its fault.Kind is Waiting: nothing
// failed, so it counts against no attempt or retry, and a call before Resets is in vain.
type LimitError struct {
	Runner record.Runner
	// Resets is when the limit ends. It is zero if the runner gave no time that we can read.
	Resets time.Time

	cause string
}

func (e *LimitError) Error() string {
	if e.Resets.IsZero() {
		return e.cause + "; run this again once the limit resets"
	}
	return fmt.Sprintf("%s; run this again after %s", e.cause, e.Resets.Local().Format("2006-01-02 15:04 MST"))
}
