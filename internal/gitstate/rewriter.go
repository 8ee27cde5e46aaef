package gitstate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/gitstate/objects"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Rewriter makes commits and merges in the object database. It touches no index, file or ref, and runs no hook.
type Rewriter struct {
	git      gitcmd.Git
	store    *objects.Store
	settings Settings
}

// WriteCommit stores a commit by the user's identity, signed if commit.gpgsign says so.
// With format.signOff, its message gets the committer's Signed-off-by, as from `git commit --signoff`.
func (w Rewriter) WriteCommit(
	ctx context.Context, tree record.ObjectID, parents []record.ObjectID, message string,
) (Commit, error) {
	args := []string{"commit-tree", string(tree)}
	// Unlike `git commit`, commit-tree does not read commit.gpgsign.
	signed, err := w.settings.ConfigBool("commit.gpgsign")
	if err != nil {
		return Commit{}, err
	}
	if signed {
		args = append(args, "-S")
	}
	for _, parent := range parents {
		args = append(args, "-p", string(parent))
	}
	if message, err = w.signOff(ctx, message); err != nil {
		return Commit{}, err
	}
	id, err := w.git.Feed(ctx, message, args...)
	if err != nil {
		return Commit{}, err
	}
	return Commit{ID: record.ObjectID(strings.TrimSpace(id)), Tree: tree, Parents: parents, Message: message}, nil
}

// signOff adds the trailer of whoever runs the tool, if format.signOff asks for it.
func (w Rewriter) signOff(ctx context.Context, message string) (string, error) {
	wanted, err := w.settings.ConfigBool("format.signOff")
	if !wanted {
		return message, err
	}
	ident, err := w.git.Line(ctx, "var", "GIT_COMMITTER_IDENT")
	if err != nil {
		return "", fmt.Errorf("find who signs off: %w", err)
	}
	who := ident[:strings.LastIndex(ident, ">")+1] // The time follows.
	return objects.WithTrailer(message, "Signed-off-by: "+who), nil
}

// Recommit stores a commit with another's message and author.
func (w Rewriter) Recommit(
	ctx context.Context, like Commit, tree record.ObjectID, parents ...record.ObjectID,
) (Commit, error) {
	author, err := w.store.AuthorOf(like.ID)
	if err != nil {
		return Commit{}, err
	}
	asAuthor := w
	asAuthor.git = w.git.WithEnv(
		"GIT_AUTHOR_NAME="+author.Name,
		"GIT_AUTHOR_EMAIL="+author.Email,
		fmt.Sprintf("GIT_AUTHOR_DATE=@%d %s", author.When.Unix(), author.When.Format("-0700")),
	)
	return asAuthor.WriteCommit(ctx, tree, parents, like.Message)
}

// Combine returns a scratch commit that merges theirs into ours, and the files that it holds in conflict.
func (w Rewriter) Combine(ctx context.Context, ours, theirs Commit) (Commit, []string, error) {
	if ours.ID == theirs.ID {
		return ours, nil, nil
	}
	merged, err := w.mergeTree(ctx, ours.ID, theirs.ID)
	if err != nil {
		return Commit{}, nil, err
	}
	if !merged.clean && len(merged.conflicts) == 0 {
		return Commit{}, nil, fmt.Errorf("%s and %s conflict over a directory", ours.ID.Short(), theirs.ID.Short())
	}
	c, err := w.store.WriteScratchCommit(ctx, merged.tree, ours.ID, theirs.ID)
	if err != nil {
		return Commit{}, nil, err
	}
	return c, merged.conflicts, nil
}

// mergeResult is the answer of `git merge-tree`.
type mergeResult struct {
	tree  record.ObjectID
	clean bool
	// conflicts can be empty although the merge is not clean: some conflicts are in no one file.
	conflicts []string
}

// mergeTree merges two commits as `git merge` would, under some options for git itself.
func (w Rewriter) mergeTree(ctx context.Context, ours, theirs record.ObjectID, options ...string) (mergeResult, error) {
	fields, err := w.git.Fields(ctx, slices.Concat(options, []string{
		"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", string(ours), string(theirs),
	})...)
	// Git exits 1 for a conflict, and also when it refuses to merge. Then it prints no tree.
	conflicted := proc.ExitCode(err) == 1 && len(fields) > 0
	if err != nil && !conflicted {
		return mergeResult{}, err
	}
	if len(fields) == 0 {
		return mergeResult{}, errors.New("git merge-tree printed no tree")
	}
	return mergeResult{tree: record.ObjectID(fields[0]), clean: !conflicted, conflicts: fields[1:]}, nil
}
