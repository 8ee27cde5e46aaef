// Package history finds what landed on a branch, and has verdict judge each landing. It needs no checkout.
//
// A walk goes back from a tip along first parents. At each commit it finds the
// landing that ends there, and goes on from the commit that this was built on:
//
//	o---x---S---a1---a2---a3---M   tip     x   has no loop
//	         \                /            S   is a squash
//	          b1-----b2-----b3             a   was rebased or fast-forwarded
//	                                       M   is the merge of b
//
// A landing's change is the difference between those two commits, whatever its
// records say, and its judge is the policy of the older one. To learn how, read
// walk.go, then stretch.go and merge.go. find.go starts the same walk near one loop.
package history

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Branch is a branch whose history can be judged.
type Branch struct {
	Repo *gitstate.Repo
	Name string
	// Ledger vouches for approvals on a forge. Without one, no landing is reported.
	Ledger *ledger.Ledger
	// Incoming says that the commits are only now coming onto the branch, so an accept must name it.
	// Otherwise an accept may name a branch that no longer exists, which is taken for an earlier name.
	Incoming bool
	// Trails, if set, reports whether the commits with no loop that directly follow
	// a loop's last record came with it. The commits alone cannot tell that after a fast-forward.
	Trails func(id record.LoopID, last record.ObjectID) bool
}

// Landing is one change that came onto the branch, with the verdict on it.
type Landing struct {
	verdict.Landing
	// Its change is from Base to Head.
	Base, Head record.ObjectID
	// Commits are those of its own that are on the first-parent line, newest first.
	Commits []record.ObjectID
	// Join is the merge among them through which the next landings came, if they are not on that line.
	Join record.ObjectID
	// Policy is a tree with the policy and the signers that judged it.
	Policy record.ObjectID
	// Root is the records directory that it was judged with. A merge that is judged by its parts has none.
	Root string
	// From is where the walk stood when it found the landing.
	From record.ObjectID

	// replayed says that its change is the replay of one that the loop recorded.
	replayed bool
}

// ErrShallow means that a clone lacks commits that the answer depends on.
var ErrShallow = errors.New("this shallow clone lacks the history to judge; run git fetch --unshallow")

// Landings judges what tip has and base lacks, newest first. With no base, that
// is all since the policy arrived. With ErrShallow, it returns those that it could judge.
func (b Branch) Landings(ctx context.Context, base, tip record.ObjectID) ([]Landing, error) {
	w := newWalk(ctx, b, tip)
	if _, err := w.readMerges(nil); err != nil {
		return nil, err
	}
	if err := w.all(base, tip); err != nil {
		return w.found, err
	}
	return w.found, w.inHindsight(w.found)
}

// inHindsight applies to landings what only later commits tell: the roots that the records moved to,
// and the tip's `[exempt] commits`. It lets nothing new come in.
func (w *walk) inHindsight(landings []Landing) error {
	if w.Incoming {
		return nil
	}
	today, err := w.policyAt(w.tip)
	if err != nil {
		return err
	}
	// rootSince has the oldest commit so far at which a directory was the root.
	rootSince := map[string]record.ObjectID{today.root(): w.tip}
	for i, l := range landings {
		if l.MovedTo != "" && rootSince[l.MovedTo] != "" {
			meanwhile, err := w.diff(l.Head, rootSince[l.MovedTo])
			if err != nil {
				return err
			}
			l.Landing = l.Moved(meanwhile)
		}
		landings[i].Landing, rootSince[l.Root] = l.Excused(l.Head, today.config), l.Base
	}
	return nil
}

// Commit is a commit on the first-parent line, with the verdict on what it brought.
type Commit struct {
	ID record.ObjectID
	verdict.Landing
	// Source is the commit that the verdict is about: this one, or one that it merges.
	Source record.ObjectID
}

// Commits lists the first-parent commits of some landings, in their order. A
// merge that brings landings from off that line has the standing that outweighs the others.
func Commits(landings []Landing) []Commit {
	var commits []Commit
	join := -1
	for _, l := range landings {
		if len(l.Commits) == 0 && join >= 0 && l.Standing.Outweighs(commits[join].Standing) {
			commits[join].Landing, commits[join].Source = l.Landing, l.Head
		}
		for _, id := range l.Commits {
			if id == l.Join {
				join = len(commits)
			}
			commits = append(commits, Commit{ID: id, Landing: l.Landing, Source: id})
		}
	}
	return commits
}
