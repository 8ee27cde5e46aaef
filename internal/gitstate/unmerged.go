package gitstate

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Addition is a file, and a commit that added it.
type Addition struct {
	Commit record.ObjectID
	Path   string
}

// AddedElsewhere lists the files below dir that were added on shared branches, by commits that tip lacks.
// Those are the remotes' branches or, in a bare repository, its own.
func (r *Repo) AddedElsewhere(ctx context.Context, tip record.ObjectID, dir string) ([]Addition, error) {
	branches := "--remotes"
	if r.Top == "" {
		branches = "--branches"
	}
	// Each option that a user's config could change is given.
	fields, err := r.Git.Fields(ctx, "log", "--full-history", "--diff-filter=A", "--name-only", "-z", "--format=%H",
		"--no-renames", "--no-follow", "--no-relative", "--no-color", "--no-notes", "--no-show-signature",
		branches, "^"+string(tip), "--", dir)
	if err != nil {
		return nil, fmt.Errorf("read the records on other branches: %w", err)
	}
	var (
		added  []Addition
		commit record.ObjectID
	)
	for _, field := range fields {
		if field = strings.TrimPrefix(field, "\n"); strings.HasPrefix(field, dir+"/") {
			added = append(added, Addition{Commit: commit, Path: field})
		} else {
			commit = record.ObjectID(field)
		}
	}
	return added, nil
}
