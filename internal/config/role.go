package config

import (
	"maps"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Role binds a role to a runner.
type Role struct {
	Runner record.Runner `toml:"runner" doc:"manual, signoff (reviews only), claude, codex, gemini or command."`
	Argv   []string      `toml:"argv" doc:"Program and arguments of a command runner."`
}

// Binding returns what a role is bound to for one attempt, counted from 1, at
// a brief. The builder is manual and the two standard reviews are left to
// sign-off unless the config says otherwise. Other roles have no default, and
// their Runner is empty.
func (c *Config) Binding(role record.Role, _ *record.Brief, _ int) Role {
	binding := c.Roles[role]
	if binding.Runner != "" {
		return binding
	}
	switch role {
	case record.Builder:
		binding.Runner = record.Manual
	case record.Reviewer, record.Security:
		binding.Runner = record.Signoff
	default:
	}
	return binding
}

// Reviewers lists the roles that review a change made from brief.
func (c *Config) Reviewers(_ *record.Brief) []record.Role {
	return []record.Role{record.Reviewer, record.Security}
}

func (c *Config) validateRoles(v *validator) {
	for _, role := range slices.Sorted(maps.Keys(c.Roles)) {
		oneOf(v.at(string(role)), "runner", c.Roles[role].Runner, record.Manual, record.Signoff)
	}
}
