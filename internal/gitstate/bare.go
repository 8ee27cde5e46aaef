package gitstate

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate/objects"
)

// OpenBare opens the bare repository that git would find, for reading its refs
// and objects. In a pre-receive hook, those include the objects being pushed.
// Top is empty, and Branch is the one that HEAD names: the default branch.
func OpenBare(ctx context.Context) (*Repo, error) {
	git := gitIn("", os.Environ())
	lines, err := git.Lines(ctx, "rev-parse", "--is-bare-repository", "--show-object-format",
		"--is-shallow-repository", "--path-format=absolute", "--git-dir")
	if err != nil {
		return nil, fmt.Errorf("find the repository: %w", err)
	}
	if len(lines) != 4 || lines[0] != "true" || lines[1] != "sha1" {
		return nil, fault.Usagef("this is not a bare repository with SHA-1 object ids")
	}
	head, err := git.Line(ctx, "symbolic-ref", "HEAD")
	if err != nil {
		return nil, fmt.Errorf("find the default branch: %w", err)
	}
	git.CommonDir = lines[3]
	r := &Repo{GitDir: lines[3], CommonDir: lines[3], Branch: strings.TrimPrefix(head, Heads), Git: git}
	r.Shallow, r.awaitOrphans = lines[2] == "true", func() {}
	r.assemble(objects.NewStore(objects.StartReader(git), git), newSettings(ctx, git))
	return r, nil
}
