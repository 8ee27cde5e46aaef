package delegate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/runner"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// orWithoutAgent adds, to the error for an agent that is not installed, how to go on without it.
func orWithoutAgent(err error, v *load.View, role record.Role) error {
	s := v.Snapshot
	switch {
	case !errors.Is(err, runner.ErrNotInstalled):
		return err
	case slices.Contains(verdict.OwedReviews(s), role):
		return fmt.Errorf("%w\nOr go on without it: %s does all the rest, and a person waives this review with %s",
			err, s.Command("next --no-agents"), s.Command(verdict.WaiveWords([]record.Role{role})))
	case role == record.Builder, role == record.Planner:
		return fmt.Errorf("%w\nOr go on without it: do the %s's work yourself, commit it, and run %s",
			err, role, s.Command("next --no-agents"))
	}
	return err
}
