package restack

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/load"
)

// Rebuildable reports whether Run may drop a loop's change at a conflict, since no person wrote any of it.
func Rebuildable(ctx context.Context, v *load.View) (bool, error) {
	l := v.Loop
	commits, err := l.Repo.OwnCommits(ctx, l.MergeBase.ID, l.Branch.Tip.ID)
	if err != nil {
		return false, err
	}
	return onlyBuilt(ctx, v, commits)
}
