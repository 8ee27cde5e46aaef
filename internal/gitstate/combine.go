package gitstate

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Combine returns a scratch commit that merges theirs into ours, and the
// files that it holds in conflict. It touches no index, file or ref.
func (r *Repo) Combine(ctx context.Context, ours, theirs Commit) (Commit, []string, error) {
	if ours.ID == theirs.ID {
		return ours, nil, nil
	}
	out, err := r.Git(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", string(ours.ID), string(theirs.ID))
	fields := splitNUL(out)
	if err != nil && (proc.ExitCode(err) != 1 || len(fields) < 2) {
		return Commit{}, nil, err
	}
	c, err := r.WriteScratchCommit(ctx, record.ObjectID(fields[0]), ours.ID, theirs.ID)
	return c, fields[1:], err
}
