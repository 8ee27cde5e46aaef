package driver

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/fault"
)

// Addressed returns the loop of a pull request, if one is given, and otherwise
// Loop's. A name beside a pull request must be its loop's, or its work item's.
func (p *Project) Addressed(ctx context.Context, name string, pull PullAddress) (*Loop, error) {
	switch {
	case pull.Number == 0 && pull.Repo == "":
		return p.Loop(ctx, name)
	case pull.Number == 0:
		return nil, fault.Usagef("--pr-repo needs --pr N")
	}
	l, err := p.LoopOfPull(ctx, pull)
	switch {
	case err != nil:
		return nil, err
	case l.ID == "" && !pull.Pushed:
		return nil, fault.Usagef("pull request %d has %w; begin one with git pdca start --pr %[1]d", pull.Number, ErrNoLoop)
	case name != "" && name != string(l.ID) && name != string(l.ID.Item()):
		return nil, fault.Usagef("pull request %d is not a loop of %s", pull.Number, name)
	}
	return l, nil
}
