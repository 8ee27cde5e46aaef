package load

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Combine returns a detached handle on the branch with the target and a
// repository's loops merged in, or else says which of them clashes.
//
//	target  loop A  loop B
//	     \       \       \
//	item--M1------M2------M3     M3 is the handle's head
//
// No ref leads to the merges.
func (l *Loop) Combine(ctx context.Context, item *verdict.Item, repo string) (_ *Loop, clash string, err error) {
	together := l.Project.Handle(l.Subject, l.ID, l.Branch, l.Target, l.MergeBase)
	together.Detached = true
	target := record.InnerLoop{ID: record.LoopID(l.Target.Name), Head: l.Target.Tip.ID}
	for _, inner := range append([]record.InnerLoop{target}, LoopsIn(item, repo)...) {
		// On the target itself, our own commits have left its tip behind.
		if inner.Head == "" || inner.Head == l.Target.Tip.ID && l.Branch.Ref == l.Target.Ref {
			continue
		}
		head, err := l.Project.Fetched(ctx, inner.Head)
		if errors.Is(err, gitstate.ErrNotFound) {
			return nil, "", fault.Heldf(
				"commit %s of %s is not in %s or its origin; push the loop's branch, and run git pdca sync there",
				inner.Head.Short(), inner.ID.Short(), l.Repo.Top)
		}
		if err != nil {
			return nil, "", err
		}
		merged, conflicts, err := l.Repo.Combine(ctx, together.Branch.Tip, head)
		if err != nil {
			return nil, "", err
		}
		// A loop may carry older copies of the item's own files, which no gate judges.
		conflicts = slices.DeleteFunc(conflicts, func(file string) bool { return l.ID != "" && l.IsRecord(file) })
		if len(conflicts) > 0 {
			return nil, fmt.Sprintf("%s conflicts with the rest in %s", inner.ID.Short(), phrase.List(conflicts)), nil
		}
		if merged.Tree != l.Branch.Tip.Tree {
			together.Branch.Ref = ""
		}
		together.Branch.Tip = merged
	}
	return together, "", nil
}

// LoopsIn lists the loops whose changes are part of the item in a repository, "" being its own.
func LoopsIn(item *verdict.Item, repo string) []record.InnerLoop {
	leftOut := func(l record.InnerLoop) bool { return l.Dropped() || l.ID.OtherRepo() != repo }
	return slices.DeleteFunc(slices.Clone(item.Loops), leftOut)
}

// Fetched returns a commit, from origin if need be: after a force push or a
// deleted branch, only its id reaches it.
func (p *Project) Fetched(ctx context.Context, id record.ObjectID) (gitstate.Commit, error) {
	// The id may come from the ledger, and must not be read as a refspec or a revision.
	if !record.IsSeal(string(id)) {
		return gitstate.Commit{}, gitstate.ErrNotFound
	}
	c, err := p.Repo.Resolve(string(id))
	if errors.Is(err, gitstate.ErrNotFound) && p.Repo.Fetch(ctx, gitstate.OriginName, string(id)) == nil {
		return p.Repo.Resolve(string(id))
	}
	return c, err
}
