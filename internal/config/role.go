package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Role binds a role, or a preset's seat and tier, to a runner.
type Role struct {
	Runner record.Runner `toml:"runner" doc:"manual, signoff (reviews only), claude, codex, gemini or command."`
	Argv   []string      `toml:"argv" doc:"Program and arguments of a command runner. For a vendor, what to run in place of its usual program."`
	Model  string        `toml:"model" doc:"Model to ask for. The vendor's own choice by default."`
	Budget
	Writable    []string  `toml:"writable" doc:"Absolute or ~/ paths that a confined vendor may write, beside its workspace and the usual caches."`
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

// Condition maps brief fields to the values that it asks for, separated by
// commas. "*" asks for any value.
type Condition map[record.Field]string

// Holds reports whether every field has a value that is asked for. A field
// may list several, and words after a value are an aside: "high (two parsers)"
// is high, and "low, not high" is not.
func (c Condition) Holds(brief *record.Brief) bool {
	for field, wanted := range c {
		line, _, _ := strings.Cut(brief.Get(field), "\n")
		values := phrases(line)
		asked := func(want []string) bool {
			return slices.ContainsFunc(values, func(value []string) bool {
				return len(value) >= len(want) && slices.Equal(value[:len(want)], want)
			})
		}
		if line == "" || wanted != "*" && !slices.ContainsFunc(phrases(wanted), asked) {
			return false
		}
	}
	return true
}

// phrases splits a list at its commas, and each item into lower-case words.
func phrases(list string) [][]string {
	var items [][]string
	for item := range strings.SplitSeq(strings.ToLower(list), ",") {
		words := strings.FieldsFunc(item, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
		if len(words) > 0 {
			items = append(items, words)
		}
	}
	return items
}

// Binding returns what a role is bound to for one attempt, counted from 1, at
// a brief, with its variants applied and its budget filled in. The builder is
// manual and the two standard reviews are left to sign-off unless the config
// says otherwise. Other roles have no default, and their Runner is empty.
func (c *Config) Binding(role record.Role, brief *record.Brief, attempt int) Role {
	configured := c.Roles[role]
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
	r.Budget = variant.or(r.Budget)
	r.Writable = slices.Concat(r.Writable, variant.Writable)
	return r
}

// Reviewers lists the roles that review a change made from brief: the two
// standard ones, then each extra one whose condition holds.
func (c *Config) Reviewers(brief *record.Brief) []record.Role {
	reviewers := []record.Role{record.Reviewer, record.Security}
	for _, role := range slices.Sorted(maps.Keys(c.Roles)) {
		if isExtraReview(role) && c.Roles[role].When.Holds(brief) {
			reviewers = append(reviewers, role)
		}
	}
	return reviewers
}

// Rehearsed returns a copy in which the builder, the planner and every bound
// role that is not left to sign-off are stubs. No file can say that.
func (c *Config) Rehearsed() *Config {
	rehearsed := *c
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

func isExtraReview(role record.Role) bool { return role.Reviews() && defaultRunner(role) == "" }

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
