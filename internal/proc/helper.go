package proc

import "errors"

// canStartHelpers says that RunIfHelper was called. Without that call, a copy
// of this binary that was started as a helper would run the whole program again.
var canStartHelpers bool

var errNoHelpers = errors.New("this program cannot supervise a command: its main must first call proc.RunIfHelper")

// RunIfHelper must be the first call of each main and TestMain that can reach
// Supervise. Supervise and Confine start a copy of the running binary as their
// helper: a keeper, which ends all of a job's processes, or a confiner, which
// raises a Fence. In such a copy RunIfHelper does that work and never returns.
func RunIfHelper() {
	runIfKeeper()
	runIfConfiner()
	canStartHelpers = true
}
