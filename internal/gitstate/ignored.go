package gitstate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
)

// IgnoredAmong returns those of some files that this checkout has and git ignores, itself or behind a link.
func (r *Repo) IgnoredAmong(ctx context.Context, files []string) ([]string, error) {
	top, err := filepath.EvalSymlinks(r.Top)
	if err != nil {
		return nil, fmt.Errorf("find the checkout: %w", err)
	}
	targets := map[string]string{}
	var pathspecs []string
	for _, file := range files {
		target, err := filepath.EvalSymlinks(r.Path(file))
		if err != nil {
			continue // The checkout does not have it.
		}
		inside, _ := filepath.Rel(top, target)
		if filepath.IsLocal(inside) {
			targets[file] = filepath.ToSlash(inside)
			pathspecs = append(pathspecs, targets[file])
		}
	}
	if len(pathspecs) == 0 {
		return nil, nil
	}
	list := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"}
	ignored, err := r.Git.Fields(ctx, append(list, pathspecs...)...)
	if err != nil {
		return nil, fmt.Errorf("list the ignored files: %w", err)
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return targets[file] == "" || !slices.Contains(ignored, targets[file])
	}), nil
}
