package gitstate

import (
	"context"
	"strings"
)

// Aliases lists the symbolic refs that lead to a ref, such as a master that was kept after a rename to main.
func (r *Repo) Aliases(ctx context.Context, ref string) ([]string, error) {
	lines, err := r.Git.Lines(ctx, "for-each-ref", "--format=%(if)%(symref)%(then)%(symref) %(refname)%(end)")
	var aliases []string
	for _, line := range lines {
		if alias, ok := strings.CutPrefix(line, ref+" "); ok {
			aliases = append(aliases, alias)
		}
	}
	return aliases, err
}
