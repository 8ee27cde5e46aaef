package config

import (
	"bytes"
	"fmt"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Bind adds a role's table to the text of pdca.toml. It never changes a binding that is there.
func Bind(text []byte, role record.Role, runner record.Runner, model string) ([]byte, error) {
	c, err := Parse(text)
	if err != nil {
		return nil, err
	}
	if bound, ok := c.Roles[role]; ok {
		if bound.Runner == runner && (model == "" || bound.Model == model) {
			return text, nil
		}
		return nil, fault.Usagef("%s already has [roles.%s]; change it there", record.FileConfig, role)
	}
	table, err := roleTable(role, runner, model)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(text, []byte("\r\n")) {
		table = bytes.ReplaceAll(table, []byte("\n"), []byte("\r\n"))
	}
	return append(bytes.Clone(text), table...), nil
}

// roleTable writes a role's table. For a vendor, comments show the budgets that it can be held to.
func roleTable(role record.Role, runner record.Runner, model string) ([]byte, error) {
	binding := struct {
		Runner record.Runner `toml:"runner"`
		Model  string        `toml:"model,omitempty"`
	}{runner, model}
	table := bytes.NewBufferString(fmt.Sprintf("\n[roles.%s]\n", role))
	if err := toml.NewEncoder(table).Encode(binding); err != nil {
		return nil, fmt.Errorf("write [roles.%s]: %w", role, err)
	}
	if vendor, ok := agent.Find(runner); ok {
		budget := defaultBudget(role)
		fmt.Fprintf(table, "# timeout_secs = %d\n# max_turns = %d\n", budget.TimeoutSecs, budget.MaxTurns)
		if vendor.ReportsCost {
			fmt.Fprintf(table, "# max_budget_usd = %g\n", budget.MaxBudgetUSD)
		}
	}
	return table.Bytes(), nil
}
