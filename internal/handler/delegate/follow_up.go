package delegate

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/runner"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// earlierReview is a role's last review of other content than today's, with the change that it was of.
type earlierReview struct {
	*record.Review
	change record.Change
}

// exhibitFor narrows what is shown to a reviewer that follows up, and returns the digest of the change
// that it has seen. A new brief or a new base makes the review a first one again, with no digest.
func exhibitFor(
	ctx context.Context, v *load.View, role record.Role, whole *runner.Exhibit,
) (*runner.Exhibit, record.Digest, error) {
	if !v.RoleBinding(role).FollowsUp || v.Loop.Subject != verdict.OpenLoop {
		return whole, "", nil
	}
	last, err := lastReview(v, role)
	if err != nil {
		return nil, "", err
	}
	if last == nil || last.Brief != v.Snapshot.Binding.Brief || !last.Runner.Unattended() {
		return whole, "", nil
	}
	shown, err := whole.Since(ctx, v.Loop.Project.Root(), last.change, verdict.OpenIn(v.Snapshot, last.Review))
	return shown, last.Change, err
}

// lastReview finds the newest commit of the branch that holds a role's review of that commit's own change, or nil.
func lastReview(v *load.View, role record.Role) (*earlierReview, error) {
	l := v.Loop
	for _, id := range l.Commits {
		commit, err := l.Repo.Commit(id)
		if err != nil {
			return nil, err
		}
		data, err := l.Repo.ReadFile(commit.Tree, l.Dir()+"/"+record.ReviewFile(role), record.MaxSize)
		if errors.Is(err, gitstate.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		review := &record.Review{}
		if record.Decode(data, review) != nil {
			continue // A damaged review is none.
		}
		diff, err := l.Repo.Diff(l.MergeBase.Tree, commit.Tree)
		if err != nil {
			return nil, err
		}
		if change := diff.Without(l.Scope()); change.Digest() == review.Change {
			return &earlierReview{Review: review, change: change}, nil
		}
	}
	return nil, nil
}
