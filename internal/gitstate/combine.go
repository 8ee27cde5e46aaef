package gitstate

import (
	"bytes"
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Combine returns a scratch commit that merges theirs into ours, and the
// files that it holds in conflict. It touches no index, file or ref.
func (r *Repo) Combine(ctx context.Context, ours, theirs Commit) (Commit, []string, error) {
	if ours.ID == theirs.ID {
		return ours, nil, nil
	}
	out, err := r.git(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", string(ours.ID), string(theirs.ID))
	fields := splitNUL(out)
	if err != nil && (proc.ExitCode(err) != 1 || len(fields) < 2) {
		return Commit{}, nil, err
	}
	c := Commit{Tree: record.ObjectID(fields[0]), Parents: []record.ObjectID{ours.ID, theirs.ID}}
	cmd := r.command("commit-tree", "-m", "scratch", "-p", string(ours.ID), "-p", string(theirs.ID), fields[0])
	cmd.Env = slices.Concat(cmd.Env, []string{"GIT_AUTHOR_NAME=git pdca", "GIT_AUTHOR_EMAIL=pdca@invalid", "GIT_COMMITTER_NAME=git pdca", "GIT_COMMITTER_EMAIL=pdca@invalid"})
	out, err = run(ctx, cmd)
	c.ID = record.ObjectID(bytes.TrimSpace(out))
	return c, fields[1:], err
}
