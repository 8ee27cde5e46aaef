package drive

import (
	"context"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// pullDecisions brings onto the branch the decisions that were only fetched, and reports whether there were any.
// A step that acted on them from afar would fork the branch, and a forced push would then lose them.
//
//	A---D     origin's, which adds only records: the branch moves to D
//	A---D---x or the branch has commits of its own: the decisions are copied
func (t *Txn) pullDecisions(ctx context.Context) (bool, error) {
	l, v := t.Loop, t.View
	if len(v.Fetched) == 0 || l.Detached || l.Subject != verdict.OpenLoop {
		return false, nil
	}
	theirs, err := v.RecordsAhead()
	if err != nil {
		return false, err
	}
	if theirs.Ref == "" || t.batch != nil {
		return true, t.Record(ctx, "take in the fetched decisions", v.Fetched)
	}
	if err := l.Repo.Advance(ctx, l.Branch, theirs.Tip, l.IsRecord); err != nil {
		return false, err
	}
	text := fmt.Sprintf("brought %s up to %s, for the decisions made there", l.Branch.Name, v.Snapshot.Remote.Name)
	l.Project.Tell(load.Event{Loop: l.ID, Text: text})
	if err := catchUp(ctx, l); err != nil {
		return false, err
	}
	return true, t.Reload(ctx)
}
