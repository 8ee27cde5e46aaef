package hosted

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// InQueue returns the loop's records on a merge queue's commit, for running its
// gates there. The view is detached, and only its gates mean anything.
//
//	onto---P---Q---S     P is ahead in the queue, and Q is the queue's commit
//	    \                S is Q with the records of B, and is on no ref
//	     A---B           the loop
func InQueue(ctx context.Context, l *load.Loop, branch string, commit record.ObjectID) (*load.View, error) {
	if err := l.Repo.Fetch(ctx, gitstate.OriginName, string(commit)); err != nil {
		return nil, err
	}
	span, err := l.Repo.Between(ctx, l.Onto.Tip.ID, commit)
	if err != nil {
		return nil, err
	}
	if len(span.MergeBases) != 1 {
		return nil, fault.Heldf("%s is not built on %s", branch, l.Onto.Name)
	}
	tip, err := l.Repo.Commit(commit)
	if err != nil {
		return nil, err
	}
	mergeBase, err := l.Repo.Commit(span.MergeBases[0])
	if err != nil {
		return nil, err
	}
	bundle, err := l.Repo.Lookup(l.Branch.Tip.Tree, l.Dir())
	if err != nil {
		return nil, err
	}
	queued := l.Project.Handle(l.Subject, l.ID, gitstate.Branch{Name: branch, Tip: tip}, l.Onto, mergeBase)
	queued.Pull, queued.Target, queued.Detached = l.Pull, l.Target, true
	if l.Landed() {
		queued.Subject = verdict.OpenLoop
	}
	var edit gitstate.Edit
	edit.Set(l.Dir(), bundle)
	if err := addScratchCommit(ctx, queued, &edit); err != nil {
		return nil, err
	}
	return queued.Load(ctx)
}
