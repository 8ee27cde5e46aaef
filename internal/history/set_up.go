package history

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// finishesSetUp reports whether a step changes only the set-up, as has each commit
// since the policy first arrived, and one author made them all.
//
//	o---P---s---s---x---s   P brought the policy. The first two s finish it, and the last does not.
//
// An author is only what a commit says. So this never holds for a push, a merge or a range on top of a policy.
func (w *walk) finishesSetUp(s gitstate.Step, besideExclusions record.Change, in scope) (bool, error) {
	if !setsUp(besideExclusions) || in.judge != nil && !in.judge.absent {
		return false, nil
	}
	c, err := w.Repo.Commit(s.ID)
	if err != nil {
		return false, err
	}
	author := c.Author
	for c.Author == author {
		if len(c.Parents) == 0 {
			return true, nil
		}
		if _, err := w.commit(c.Parents[0]); err != nil {
			return false, err // A shallow clone may lack it.
		}
		parent, err := w.Repo.Commit(c.Parents[0])
		if err != nil {
			return false, err
		}
		before, err := w.policyAt(parent.ID)
		if err != nil {
			return false, err
		}
		if before.absent {
			had, err := w.hadPolicy(parent.ID)
			return !had && c.ID != s.ID, err
		}
		change, err := w.Repo.Diff(parent.Tree, c.Tree)
		if err != nil {
			return false, err
		}
		earlier := verdict.Loose{Change: change}
		if earlier.Exclusions, err = w.exclusions(change, before.root()); err != nil {
			return false, err
		}
		if len(c.Parents) > 1 || !setsUp(earlier.BesideExclusions()) {
			return false, nil
		}
		c = parent
	}
	return false, nil
}

// setsUp reports whether a change touches only the set-up, and keeps the policy.
func setsUp(change record.Change) bool {
	dropsPolicy := func(f record.FileChange) bool { return f.Path == record.FileConfig && f.New == "" }
	return verdict.OnlySetsUp(change) && !slices.ContainsFunc(change, dropsPolicy)
}
