package revert

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
)

// Lost reports whether the target has lost a landed loop's change. That its
// records and its commits are there proves nothing.
func Lost(ctx context.Context, v *load.View) (bool, error) {
	l, mergeable := v.Loop, true
	for _, f := range v.Snapshot.Change {
		now, err := l.Repo.Lookup(l.Target.Tip.Tree, f.Path)
		if err != nil {
			return false, err
		}
		if now == (gitstate.Entry{Mode: f.NewMode, ID: f.New}) {
			return false, nil
		}
		// A squash onto other lines of a file leaves a clone without the recorded blob.
		if mergeable && f.New != "" && now.ID != f.Old {
			_, unreadable := l.Repo.Blob(f.New, 0)
			mergeable = unreadable == nil
		}
	}
	landed, err := l.Project.Has(l.Target.Tip.Tree, revertOf(l.ID))
	if err != nil {
		return false, err
	}
	if landed {
		found, err := l.Project.Find(ctx, revertOf(l.ID))
		if err != nil {
			return false, err
		}
		revert, err := found.Load(ctx)
		if err != nil {
			return false, err
		}
		restored, err := Lost(ctx, revert)
		return !restored, err
	}
	if len(v.Snapshot.Change) == 0 || !mergeable {
		return false, nil
	}
	_, tree, err := reverse(ctx, v)
	if _, conflict := errors.AsType[*gitstate.ConflictError](err); conflict {
		return false, nil
	}
	return tree == l.Target.Tip.Tree, err
}
