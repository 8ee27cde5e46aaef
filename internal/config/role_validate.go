package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func (c *Config) validateRoles(v *validator) {
	for _, role := range slices.Sorted(maps.Keys(c.Roles)) {
		at := v.at(string(role))
		if !record.IsName(string(role)) {
			at.errorf("may hold only letters, digits, '.', '_' and '-'")
		}
		if meant := misspeltRole(role); meant != "" {
			at.errorf("is too like a role that ships to be one of your own; did you mean %q?", meant)
		}
		c.Roles[role].validate(at, role)
	}
}

// misspeltRole returns the shipped role that name is a slip for. Any other
// name adds a reviewer, so a slip would leave the meant role unbound.
func misspeltRole(name record.Role) record.Role {
	if slices.Contains(record.ShippedRoles, name) {
		return ""
	}
	lower := strings.ToLower(string(name))
	for _, role := range record.ShippedRoles {
		// A name such as reviewer-2 is close to a shipped one on purpose.
		suffix, extends := strings.CutPrefix(lower, string(role))
		numbered := extends && strings.Trim(suffix, "-_0123456789") == "" && suffix != ""
		if !numbered && levenshtein.ComputeDistance(lower, string(role)) <= min(2, len(role)/3) {
			return role
		}
	}
	return ""
}

// validate checks a binding for role, whether [roles] or a preset holds it.
func (r Role) validate(v *validator, role record.Role) {
	if r.Runner == "" && defaultRunner(role) == "" {
		v.require("runner", "")
	}
	if len(r.When) > 0 && !isExtraReview(role) {
		v.at("when").errorf("is for extra reviewers; to vary this role, put it in a [[roles.%s.variants]] table", role)
	}
	if r.FromAttempt != 0 {
		v.at("from_attempt").errorf("belongs in a [[roles.%s.variants]] table", role)
	}
	r.validateKeys(v, role)
	for i, variant := range r.Variants {
		at := v.at("variants").index(i)
		if len(variant.When) == 0 && variant.FromAttempt < 1 {
			at.errorf("needs when or from_attempt")
		}
		if len(variant.Variants) > 0 {
			at.at("variants").errorf("cannot be nested")
		}
		merged := r.with(variant)
		merged.When = variant.When
		merged.validateKeys(at, role)
	}
}

// runnersFor lists what a role can be bound to.
func runnersFor(role record.Role) []record.Runner {
	var runners []record.Runner
	for _, vendor := range agent.All() {
		runners = append(runners, vendor.Name)
	}
	runners = append(runners, record.Command, record.Manual)
	if role.Reviews() {
		runners = append(runners, record.Signoff)
	}
	return runners
}

// validateKeys checks the keys that a role and each of its variants may set.
func (r Role) validateKeys(v *validator, role record.Role) {
	switch {
	case r.Runner == record.Stub:
		v.at("runner").errorf("cannot be \"stub\"; stubs answer only under git pdca next --rehearse")
	case r.Runner != "":
		oneOf(v, "runner", r.Runner, runnersFor(role)...)
	case len(r.Argv) > 0 || r.Model != "":
		v.require("runner", "")
	}
	if len(r.Argv) > 0 {
		v.require("argv", r.Argv[0])
	} else if r.Runner == record.Command {
		v.require("argv", "")
	}
	if strings.HasPrefix(r.Model, "-") {
		v.at("model").errorf("cannot start with '-'")
	}
	budget := r.or(defaultBudget(role))
	v.between("timeout_secs", budget.TimeoutSecs, 1, maxTimeout)
	v.between("max_turns", budget.MaxTurns, 1, 10_000)
	v.between("max_memory_mb", budget.MaxMemoryMB, 1, 1<<24)
	inRange := budget.MaxBudgetUSD > 0 && budget.MaxBudgetUSD <= 10_000 // False for TOML's nan too.
	if !inRange {
		v.at("max_budget_usd").errorf("must be above 0 and at most 10000")
	}
	for _, dir := range r.Writable {
		if !strings.HasPrefix(dir, "/") && !strings.HasPrefix(dir, "~/") {
			v.at("writable").errorf("has %q, which starts with neither / nor ~/", dir)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(r.When)) {
		if r.When[field] != "*" && len(phrases(r.When[field])) == 0 {
			v.at("when").errorf("asks for no value of %q; name one, or write \"*\" for any", field)
		}
	}
}
