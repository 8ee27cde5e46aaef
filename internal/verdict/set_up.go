package verdict

import (
	"fmt"
	"path"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// OnlySetsUp reports whether a change touches nothing that `init` does not write.
func OnlySetsUp(change record.Change) bool {
	beyond := func(file string) bool {
		return !under(file, record.FileConfig, record.DirPolicy) && !isBesidePolicy(file)
	}
	return !slices.ContainsFunc(change.Paths(), beyond)
}

// isBesidePolicy reports whether `init` writes a file that is no part of the policy.
func isBesidePolicy(file string) bool {
	const template = "pull_request_template.md"
	return under(file, ".gitattributes", ".github/workflows", "AGENTS.md",
		template, path.Join(".github", template), path.Join("docs", template))
}

// isExcusable reports whether a later policy may answer for a change that had no loop.
// A change to the policy never is: a key that it added could accept its own excuse.
func isExcusable(change record.Change) bool {
	return !slices.ContainsFunc(change.Paths(), func(file string) bool { return !isBesidePolicy(file) })
}

// Excused returns the landing of a commit as today's policy leaves it, which may list it as exempt.
func (l Landing) Excused(commit record.ObjectID, today *config.Config) Landing {
	switch {
	case !l.Excusable:
	case slices.Contains(today.Exempt.Commits, commit):
		l.Standing, l.Reason = Exempt, record.FileConfig+" lists it in [exempt] commits"
	default:
		l.Reason += fmt.Sprintf("; if it is set-up, have a loop list %s in [exempt] commits", commit)
	}
	return l
}
