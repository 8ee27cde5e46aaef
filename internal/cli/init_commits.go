package cli

import (
	"context"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// proposeCommits adds a [commits] table to a new pdca.toml, if the project has a convention.
func proposeCommits(ctx context.Context, run *initRun) error {
	prefix, err := run.CommitPrefix(ctx)
	if prefix == "" {
		return err
	}
	run.Files[record.FileConfig] = fmt.Appendf(run.Files[record.FileConfig],
		"\n# The commits that git pdca makes follow the project's convention.\n[commits]\nprefix = %q\n", prefix)
	run.say(good("✓"), plain(fmt.Sprintf(" Commits by git pdca begin with %q, to follow Conventional Commits", prefix)))
	return nil
}
