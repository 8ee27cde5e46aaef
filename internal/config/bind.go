package config

import (
	"bytes"
	"fmt"

	"github.com/pelletier/go-toml/v2"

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
	table := bytes.NewBufferString(fmt.Sprintf("\n[roles.%s]\n", role))
	err = toml.NewEncoder(table).Encode(struct {
		Runner record.Runner `toml:"runner"`
		Model  string        `toml:"model,omitempty"`
	}{runner, model})
	if budget := defaultBudget(role); runner.IsVendor() {
		fmt.Fprintf(table, "# timeout_secs = %d\n# max_turns = %d\n", budget.TimeoutSecs, budget.MaxTurns)
		if runner == record.Claude {
			fmt.Fprintf(table, "# max_budget_usd = %g\n", budget.MaxBudgetUSD)
		}
	}
	added := table.Bytes()
	if bytes.Contains(text, []byte("\r\n")) {
		added = bytes.ReplaceAll(added, []byte("\n"), []byte("\r\n"))
	}
	return append(bytes.Clone(text), added...), err
}
