package driver

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/fault"
)

// Heed returns the view with the decisions that were given on the loop's pull
// request, and still against the same base. A pull request that was closed
// without a merge holds the loop.
func (v *View) Heed(ctx context.Context) (*View, error) {
	l := v.Loop
	asked, err := l.askGitHub(ctx, anyPull)
	switch {
	case err != nil || asked.Pull == nil:
		return v, err
	case !asked.Pull.Open() && !asked.Pull.Merged():
		return v, fault.Heldf("pull request %d was closed without a merge; reopen it, or run %s", asked.Pull.Number, v.Snapshot.Command("publish"))
	}
	l.Attested = asked.Attested
	heeded, err := l.Load(ctx)
	if err != nil {
		return v, err
	}
	return heeded, nil
}
