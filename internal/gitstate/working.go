package gitstate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// WithEdits returns a commit on top of head that holds the checkout as it is, less what git ignores.
// It returns head if nothing is edited. No ref names the commit, and the user's index is left alone.
func (r *Repo) WithEdits(ctx context.Context, head Commit) (_ Commit, err error) {
	files, err := r.Edits(ctx)
	if err != nil {
		return head, err
	}
	// Git lists a repository inside the checkout as a directory.
	files = slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "/") })
	if len(files) == 0 {
		return head, nil
	}
	dir, err := os.MkdirTemp("", "git-pdca-index-")
	if err != nil {
		return head, fmt.Errorf("make a scratch index: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	git := r.Git.WithEnv("GIT_INDEX_FILE=" + filepath.Join(dir, "index"))
	if err := git.Run(ctx, "read-tree", string(head.Tree)); err != nil {
		return head, fmt.Errorf("fill a scratch index: %w", err)
	}
	_, err = git.Feed(ctx, strings.Join(files, "\x00")+"\x00",
		"update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	if err != nil {
		return head, fmt.Errorf("read your uncommitted edits: %w", err)
	}
	tree, err := git.Line(ctx, "write-tree")
	if err != nil {
		return head, fmt.Errorf("store your uncommitted edits: %w", err)
	}
	return r.WriteScratchCommit(ctx, record.ObjectID(tree), head.ID)
}
