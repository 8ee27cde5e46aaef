package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Role binds a role, or a preset's seat and tier, to a runner.
type Role struct {
	Runner record.Runner `toml:"runner" doc:"manual, signoff (reviews only), claude, codex, gemini or command."`
	Argv   []string      `toml:"argv" doc:"Program and arguments of a command runner. For a vendor, what to run in place of its usual program."`
	Model  string        `toml:"model" doc:"Model to ask for. The vendor's own choice by default."`
	Budget
	Writable    []string  `toml:"writable" doc:"Absolute or ~/ paths that a confined vendor may write, beside its workspace and the usual caches."`
	FollowsUp   bool      `toml:"follows_up" doc:"After its first review of a loop, give this reviewer only what changed since, and its own findings."`
	When        Condition `toml:"when" doc:"Brief fields that call for this extra review or variant, such as { Difficulty = \"high\" }."`
	FromAttempt int       `toml:"from_attempt" doc:"First attempt that a variant applies to."`
	Variants    []Role    `toml:"variants" doc:"Keys that replace the role's own while their when and from_attempt hold. A later one wins."`
}

// Budget bounds one step of a role, its retries and its repair included.
type Budget struct {
	TimeoutSecs  int     `toml:"timeout_secs" default:"900; builder 1800" doc:"Time limit."`
	MaxTurns     int     `toml:"max_turns" default:"80; builder 200" doc:"Limit on model turns. For codex, on tool calls."`
	MaxBudgetUSD float64 `toml:"max_budget_usd" default:"3; builder 10" doc:"Limit on cost in dollars. Only claude reports a cost."`
	MaxMemoryMB  int     `toml:"max_memory_mb" default:"8192" doc:"Limit on the memory of the runner and its children, on Linux."`
}

// or takes from other each limit that b leaves unset.
func (b Budget) or(other Budget) Budget {
	return Budget{
		TimeoutSecs:  cmp.Or(b.TimeoutSecs, other.TimeoutSecs),
		MaxTurns:     cmp.Or(b.MaxTurns, other.MaxTurns),
		MaxBudgetUSD: cmp.Or(b.MaxBudgetUSD, other.MaxBudgetUSD),
		MaxMemoryMB:  cmp.Or(b.MaxMemoryMB, other.MaxMemoryMB),
	}
}

func defaultBudget(role record.Role) Budget {
	budget := Budget{TimeoutSecs: 900, MaxTurns: 80, MaxBudgetUSD: 3, MaxMemoryMB: 8192}
	if role == record.Builder {
		return Budget{TimeoutSecs: 1800, MaxTurns: 200, MaxBudgetUSD: 10}.or(budget)
	}
	return budget
}

// Binding returns what a role is bound to for one attempt, counted from 1, at
// a brief, with the brief's seats and the variants applied and its budget filled in.
// The builder is manual and the two standard reviews are left to sign-off unless the
// config says otherwise. Other roles have no default, and their Runner is empty.
func (c *Config) Binding(role record.Role, brief *record.Brief, attempt int) Role {
	configured := c.table(role, brief)
	binding := configured
	for _, variant := range configured.Variants {
		if attempt >= variant.FromAttempt && variant.When.Holds(brief) {
			binding = binding.with(variant)
		}
	}
	binding.Runner = cmp.Or(binding.Runner, defaultRunner(role))
	binding.Budget = binding.or(defaultBudget(role))
	binding.Variants = nil
	return binding
}

// Bindings lists a role's own binding and each variant of it.
func (c *Config) Bindings(role record.Role) []Role {
	all := []Role{c.Roles[role]}
	for _, variant := range all[0].Variants {
		all = append(all, all[0].with(variant))
	}
	return all
}

func defaultRunner(role record.Role) record.Runner {
	switch role {
	case record.Builder:
		return record.Manual
	case record.Reviewer, record.Security:
		return record.Signoff
	default:
		return ""
	}
}

// with lays a variant over r. One runner's program and model mean nothing to another.
func (r Role) with(variant Role) Role {
	if variant.Runner != "" && variant.Runner != r.Runner {
		r.Runner, r.Argv, r.Model = variant.Runner, nil, ""
	}
	if len(variant.Argv) > 0 {
		r.Argv = variant.Argv
	}
	r.Model = cmp.Or(variant.Model, r.Model)
	r.FollowsUp = r.FollowsUp || variant.FollowsUp
	r.Budget = variant.or(r.Budget)
	r.Writable = slices.Concat(r.Writable, variant.Writable)
	return r
}

// Reviewers lists the roles that review a change made from brief: the two
// standard ones, then each extra one whose condition holds, then the adversary of a risky task.
func (c *Config) Reviewers(brief *record.Brief, change record.Change) []record.Role {
	reviewers := []record.Role{record.Reviewer, record.Security}
	for _, role := range slices.Sorted(maps.Keys(c.Roles)) {
		if isExtraReview(role) && c.Roles[role].When.Holds(brief) {
			reviewers = append(reviewers, role)
		}
	}
	if !slices.Contains(reviewers, record.Adversary) && c.TaskRisk(brief, change) != "" {
		reviewers = append(reviewers, record.Adversary)
	}
	return reviewers
}

// Rehearsed returns a copy in which the builder, the planner and every bound
// role that is not left to sign-off are stubs. No file can say that.
func (c *Config) Rehearsed() *Config {
	rehearsed := *c
	rehearsed.Presets = c.Presets.rehearsed()
	rehearsed.Roles = map[record.Role]Role{record.Builder: {Runner: record.Stub}, record.Planner: {Runner: record.Stub}}
	for role, binding := range c.Roles {
		if cmp.Or(binding.Runner, defaultRunner(role)) == record.Signoff && len(binding.Variants) == 0 {
			rehearsed.Roles[role] = binding
		} else {
			rehearsed.Roles[role] = Role{Runner: record.Stub, When: binding.When}
		}
	}
	return &rehearsed
}

// isExtraReview reports whether a role reviews, and is not one of the two standard reviews.
func isExtraReview(role record.Role) bool { return role.Reviews() && defaultRunner(role) == "" }
