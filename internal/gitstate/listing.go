package gitstate

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// IgnoredPaths lists what this checkout has and git ignores.
// A directory that is ignored whole is one entry, ending in "/".
func (r *Repo) IgnoredPaths(ctx context.Context) ([]string, error) {
	paths, err := r.Git.Fields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, fmt.Errorf("list the ignored files: %w", err)
	}
	// Git also lists a directory that is not ignored itself, if all that it holds is.
	var innermost []string
	for i, entry := range paths {
		holdsNext := strings.HasSuffix(entry, "/") && i+1 < len(paths) && strings.HasPrefix(paths[i+1], entry)
		if !holdsNext {
			innermost = append(innermost, entry)
		}
	}
	return innermost, nil
}

// UnignoredFiles lists the files of this checkout that are tracked, or that `git add --all` would take.
func (r *Repo) UnignoredFiles(ctx context.Context) ([]string, error) {
	files, err := r.Git.Fields(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, fmt.Errorf("list the checkout's files: %w", err)
	}
	return slices.Compact(files), nil
}
