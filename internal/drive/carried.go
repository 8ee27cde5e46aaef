package drive

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// dropCarried removes the records that a cherry-pick brought along. They are evidence for another
// target, where they stay; here they would be part of the change, and land as a loop that nobody accepted.
func dropCarried(ctx context.Context, l *load.Loop) error {
	if l.Subject != verdict.OpenLoop {
		return nil
	}
	carried, err := l.Carried()
	carried = slices.DeleteFunc(carried, func(id record.LoopID) bool { return id == l.ID })
	if len(carried) == 0 {
		return err
	}
	diff, err := l.Repo.DiffIn(l.MergeBase.Tree, l.Branch.Tip.Tree, l.Project.Root())
	if err != nil {
		return err
	}
	var edit gitstate.Edit
	for _, f := range diff {
		isTheirs := func(id record.LoopID) bool { return record.ScopeOf(l.Project.Root(), id).IsRecord(f.Path, f.NewMode) }
		if f.Old == "" && !l.IsRecord(f.Path) && slices.ContainsFunc(carried, isTheirs) {
			edit.Set(f.Path, gitstate.Entry{})
		}
	}
	tree, err := l.Repo.WriteTree(ctx, l.Branch.Tip.Tree, &edit)
	if err != nil {
		return err
	}
	message := Message(l.Project, l.ID, "drop the cherry-picked records")
	c, err := l.Repo.WriteCommit(ctx, tree, []record.ObjectID{l.Branch.Tip.ID}, message)
	if err != nil {
		return err
	}
	if err := l.Repo.Advance(ctx, l.Branch, c, l.IsRecord); err != nil {
		return err
	}
	const format = "left out the records of %s, which landed on another branch; this change needs its own sign-off"
	l.Project.Tell(load.Event{Loop: l.ID, Text: fmt.Sprintf(format, phrase.List(record.ShortNames(carried)))})
	return catchUp(ctx, l)
}
