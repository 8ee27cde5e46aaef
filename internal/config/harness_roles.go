package config

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// moveRoles carries over the roles, which the old tool calls leaves, that were bound to a command.
func (m *mover) moveRoles(leaves oldTable, memory string) {
	for _, role := range []record.Role{record.Builder, record.Reviewer, record.Planner, record.Sizer, record.Splitter, record.Publisher, record.Act} {
		var variants []Role
		if role == record.Builder {
			variants = builderVariants(leaves)
		}
		m.moveRole(role, oldBinding(leaves.table(string(role)), memory), variants)
	}
	for _, leaf := range leaves.tables("advisory") {
		role := record.Role(record.AsName(take[string](leaf, "id")))
		binding := oldBinding(leaf, memory)
		binding.When = oldCondition(leaf)
		m.moveRole(role, binding, nil)
	}
	// There is one plan reviewer, so the keys of any others are left over.
	if plan := leaves.tables("plan_advisory"); len(plan) > 0 {
		delete(plan[0], "id")
		m.moveRole(record.PlanReviewer, oldBinding(plan[0], memory), nil)
	}
}

func (m *mover) moveRole(role record.Role, binding Role, variants []Role) {
	if binding.Runner == "" {
		return
	}
	if have, ok := m.have.Roles[role]; ok {
		if have.Runner != binding.Runner || have.Model != binding.Model {
			m.review("role %s was not added: %s binds it already", role, record.FileConfig)
		}
		return
	}
	key := "roles." + string(role)
	if strings.Contains(string(role), ".") {
		key = "roles." + strconv.Quote(string(role))
	}
	all := append([]Role{binding}, variants...)
	header, tables := "["+key+"]", ""
	for _, r := range all {
		tables += section(header, ifSet("runner", r.Runner), ifSet("model", r.Model), ifSet("argv", r.Argv),
			ifSet("max_memory_mb", r.MaxMemoryMB), ifSet("when", r.When), ifSet("from_attempt", r.FromAttempt))
		header = "[[" + key + ".variants]]"
	}
	if !m.add("role "+string(role), tables) {
		return
	}
	for _, r := range all {
		switch r.Runner {
		case record.Manual:
			m.review("role %s was interactive, so it is manual; set its runner to have it run unattended", role)
		case record.Command:
			m.review("role %s runs %s, which must now write its answer as JSON to $PDCA_OUTPUT", role, r.Argv[0])
			m.reviewScripts("role "+string(role), strings.Join(r.Argv, " "))
		}
	}
}

// oldBinding reads a leaf. A stub binds nothing.
func oldBinding(leaf oldTable, memory string) Role {
	if take[string](leaf, "mode") != "command" {
		clear(leaf)
		return Role{}
	}
	r := oldProgram(leaf)
	if take[bool](leaf, "interactive") {
		// A session that a person sat in must not begin to run and spend unattended.
		return Role{Runner: record.Manual}
	}
	limit := strings.ToUpper(cmp.Or(take[string](leaf, "memory_max"), memory))
	for unit, mb := range map[string]int{"M": 1, "G": 1024} {
		digits, ok := strings.CutSuffix(limit, unit)
		if !ok {
			continue
		}
		if n, err := strconv.Atoi(digits); err == nil {
			r.MaxMemoryMB = n * mb
		}
	}
	return r
}

// oldProgram reads what a leaf runs. Of a vendor's flags only the model is kept,
// and the rest stay among the keys that are left over.
func oldProgram(leaf oldTable) Role {
	argv := leaf.words("argv")
	r := Role{Runner: record.Runner(take[string](leaf, "family")), Model: take[string](leaf, "model")}
	if r.Runner == "" && len(argv) > 0 {
		r.Runner = record.Runner(path.Base(argv[0]))
	}
	if !agent.Known(r.Runner) {
		if len(argv) == 0 {
			return Role{Model: r.Model}
		}
		return Role{Runner: record.Command, Argv: argv}
	}
	for i, arg := range argv {
		if model, ok := strings.CutPrefix(arg, "--model="); ok {
			r.Model = model
		} else if (arg == "--model" || arg == "-m") && i+1 < len(argv) {
			r.Model = argv[i+1]
		}
	}
	if len(argv) > 1 {
		leaf["argv"] = argv
	}
	return r
}

// builderVariants orders variants so that the last that applies wins, as the
// old tool chose: an escalation, else the brief's Do model, else the first match.
func builderVariants(leaves oldTable) []Role {
	var matched, pinned, escalated []Role
	base := baseRunner(leaves.table(string(record.Builder)))
	read := func(leaf oldTable) Role {
		delete(leaf, "mode")
		r := oldProgram(leaf)
		r.Runner = cmp.Or(r.Runner, base)
		return r
	}
	for _, leaf := range leaves.tables("builder_variant") {
		name, when := take[string](leaf, "model"), oldCondition(leaf)
		r := read(leaf)
		if when != nil {
			r.When = when
			matched = append(matched, r)
		}
		if name != "" {
			r.When = Condition{record.FieldModel: name}
			pinned = append(pinned, r)
		}
	}
	for _, leaf := range leaves.tables("builder_escalation") {
		r := read(leaf)
		r.FromAttempt = int(cmp.Or(take[int64](leaf, "min_iteration"), 2))
		escalated = append(escalated, r)
	}
	slices.Reverse(matched)
	// A condition holds for every value that begins with it, so opus-max must come after opus.
	slices.SortStableFunc(
		pinned,
		func(a, b Role) int { return len(a.When[record.FieldModel]) - len(b.When[record.FieldModel]) },
	)
	slices.SortStableFunc(escalated, func(a, b Role) int { return a.FromAttempt - b.FromAttempt })
	return slices.Concat(matched, pinned, escalated)
}

// baseRunner returns a leaf's vendor, if it has one, and leaves the key in place.
func baseRunner(leaf oldTable) record.Runner {
	family, _ := leaf["family"].(string)
	if runner := record.Runner(family); agent.Known(runner) {
		return runner
	}
	return ""
}

func oldCondition(leaf oldTable) Condition {
	when := leaf.table("when")
	field, values := take[string](when, "field"), when.words("substring")
	if field == "" || len(values) == 0 {
		return nil
	}
	return Condition{record.Field(field): strings.Join(values, ", ")}
}
