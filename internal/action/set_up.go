package action

import (
	"errors"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// errSetUp is for the merged pull request that brought the policy or the verdict's workflow. GitHub takes
// both from the default branch, so it could have no status while it was open, and its merge overrode none.
var errSetUp = errors.New("it set up git pdca, which judges the pull requests after it")

// refuseSetUp returns errSetUp for such a pull request, unless it has a committed loop to report.
func refuseSetUp(l *load.Loop) error {
	hasBundle := l.ID != "" && !l.Pull.Described
	if !l.Pull.Merged() || l.Pull.Base.Branch != l.Pull.DefaultBranch || hasBundle {
		return nil
	}
	for _, file := range []string{record.FileConfig, render.FileVerdictWorkflow} {
		before, err := l.Repo.Lookup(l.Onto.Tip.Tree, file)
		if err != nil {
			return err
		}
		after, err := l.Repo.Lookup(l.Branch.Tip.Tree, file)
		if err != nil {
			return err
		}
		if before.ID == "" && after.ID != "" {
			return errSetUp
		}
	}
	return nil
}
