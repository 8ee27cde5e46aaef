package restack

import (
	"context"
	"path"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	rule "github.com/git-pdca/gh-pdca/internal/replay"
)

// onlyBuilt reports whether no person wrote any of the change, so that dropping it loses only what a builder can
// make again. A commit's message and author prove nothing, since an amend keeps them. So every attempt must be a
// runner's, and every commit with code in it must hold just what its attempt says that the runner made.
func onlyBuilt(ctx context.Context, v *load.View, commits []gitstate.Commit) (bool, error) {
	l := v.Loop
	if !isLinear(l, commits) {
		return false, nil // Only a person merges, and a merge can hold anything.
	}
	for name, blob := range v.Records {
		if path.Base(name) != record.FileAttempt {
			continue
		}
		attempt, err := runnersAttempt(l, blob)
		if attempt == nil {
			return false, err
		}
	}
	parent := l.MergeBase
	for _, c := range commits {
		built, err := isAsBuilt(ctx, l, parent, c)
		if !built {
			return false, err
		}
		parent = c
	}
	return true, nil
}

// isLinear reports whether a loop's own commits lead from its merge base to its tip, with no merge among them.
func isLinear(l *load.Loop, commits []gitstate.Commit) bool {
	at := l.MergeBase.ID
	for _, c := range commits {
		if len(c.Parents) != 1 || c.Parents[0] != at {
			return false
		}
		at = c.ID
	}
	return at == l.Branch.Tip.ID
}

// isAsBuilt reports whether a commit has no code, or leaves the change as the runner's attempt in it lists it.
func isAsBuilt(ctx context.Context, l *load.Loop, parent, c gitstate.Commit) (bool, error) {
	step, err := l.Repo.Diff(parent.Tree, c.Tree)
	if err != nil {
		return false, err
	}
	if len(step.Without(l.Scope())) == 0 {
		return true, nil
	}
	entry, err := l.Repo.Lookup(c.Tree, l.Dir()+"/"+record.FileAttempt)
	if entry.ID == "" {
		return false, err
	}
	attempt, err := runnersAttempt(l, entry.ID)
	if attempt == nil {
		return false, err
	}
	whole, err := l.Repo.Diff(l.MergeBase.Tree, c.Tree)
	if err != nil {
		return false, err
	}
	change := whole.Without(l.Scope())
	if change.Digest() == attempt.Change {
		return true, nil
	}
	// An earlier restack may have merged other lines into the same files.
	return rule.Gives(attempt.Files, change, l.Repo.ReplayBase(ctx, l.MergeBase))
}

// runnersAttempt reads an attempt. It returns nil for one that is a person's, or is damaged.
func runnersAttempt(l *load.Loop, blob record.ObjectID) (*record.Attempt, error) {
	data, err := l.Repo.Blob(blob, record.MaxSize)
	if err != nil {
		return nil, err
	}
	var attempt record.Attempt
	byRunner := record.Decode(data, &attempt) == nil && attempt.Runner.Unattended()
	if !byRunner {
		return nil, nil
	}
	return &attempt, nil
}
