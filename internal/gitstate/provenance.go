package gitstate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Unshared returns the commits of tip that no remote's branch and no tag holds.
func (r *Repo) Unshared(ctx context.Context, tip record.ObjectID) ([]record.ObjectID, error) {
	ids, err := r.Git.Lines(ctx, "rev-list", string(tip), "--not", "--remotes", "--tags", "--")
	if err != nil {
		return nil, fmt.Errorf("list the commits that were never pushed: %w", err)
	}
	return objectIDs(ids), nil
}

// MadeHere returns the commits that the reflogs of HEAD and of a local branch show being made in this clone.
// Unlike a commit's author, that is nothing which the sender of a commit can set.
func (r *Repo) MadeHere(ctx context.Context, b Branch) (map[record.ObjectID]bool, error) {
	entries, err := r.Git.Lines(ctx,
		"log", "--walk-reflogs", "--max-count=5000", "--no-show-signature", "--format=%H %gs", b.Ref, "HEAD", "--")
	if err != nil {
		return nil, fmt.Errorf("read the reflog of %s: %w", b.Name, err)
	}
	made := map[record.ObjectID]bool{}
	for _, entry := range entries {
		id, why, _ := strings.Cut(entry, " ")
		if !onlyMoves(why) {
			made[record.ObjectID(id)] = true
		}
	}
	return made, nil
}

// onlyMoves reports whether a reflog's entry is for a move to a commit that was there already.
// Our own entries are our commits' subjects, so it is git's moves that can be listed.
func onlyMoves(why string) bool {
	action, detail, _ := strings.Cut(strings.ToLower(why), ": ")
	verb, _, _ := strings.Cut(action, " ")
	switch verb {
	case "", "branch", "checkout", "clone", "fetch", "push", "reset":
		return true
	case "cherry-pick", "merge", "pull", "rebase":
		ends := func(step string) bool { return strings.HasSuffix(action, step) }
		return strings.HasPrefix(detail, "fast-forward") || detail == "storing head" || detail == "forced-update" ||
			slices.ContainsFunc([]string{"(start)", "(finish)", "(abort)", "(reset)"}, ends)
	}
	return action == "initial pull"
}
