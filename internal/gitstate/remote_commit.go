package gitstate

import (
	"cmp"
	"context"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// RemoteCommit returns the commit of a tag, or else of a branch, in the repository at
// a URL. It is "" if there is neither. It asks for no password.
func (r Remotes) RemoteCommit(ctx context.Context, url, name string) (record.ObjectID, error) {
	tag, branch := "refs/tags/"+name, Heads+name
	tagged := tag + "^{}" // The commit behind an annotated tag.
	lines, err := r.git.WithEnv("GIT_TERMINAL_PROMPT=0").Lines(ctx, "ls-remote", "--", url, tagged, tag, branch)
	if err != nil {
		return "", err
	}
	ids := map[string]record.ObjectID{}
	for _, line := range lines {
		id, ref, _ := strings.Cut(line, "\t")
		ids[ref] = record.ObjectID(id)
	}
	return cmp.Or(ids[tagged], ids[tag], ids[branch]), nil
}
