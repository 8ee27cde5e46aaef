package config

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Exempt is the [exempt] table: changes that may merge with no loop. A change
// to its own judge is never exempt.
type Exempt struct {
	Paths   Globs             `toml:"paths" doc:"A change to only these paths needs no loop."`
	Authors []string          `toml:"authors" doc:"GitHub logins whose pull requests need no loop, such as dependabot[bot]."`
	Commits []record.ObjectID `toml:"commits" doc:"Full ids of commits that landed with no loop and change only what init writes beside the policy, such as workflows. audit calls them exempt."`
}

func (e *Exempt) validate(v *validator) {
	v.globs("paths", e.Paths)
	for _, id := range e.Commits {
		if len(id) != 40 || strings.Trim(string(id), "0123456789abcdef") != "" {
			v.at("commits").errorf("has %q, which is not a commit's full id; git rev-parse prints that", id)
		}
	}
}
