package config

import (
	"bytes"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Starter returns a first pdca.toml, with gates and a [worktree] table.
func Starter(gates []Gate, worktree Worktree) ([]byte, error) {
	type check struct {
		ID      record.GateID   `toml:"id"`
		Cmd     string          `toml:"cmd,omitempty"`
		Builtin Builtin         `toml:"builtin,omitempty"`
		Needs   []record.GateID `toml:"needs,omitempty"`
		Gating  *bool           `toml:"gating,omitempty"`
		Tier    record.Element  `toml:"tier,omitempty"`
		Inputs  Globs           `toml:"inputs,omitempty"`
	}
	file := bytes.NewBufferString(
		"# The policy of git pdca. Only the default branch's copy counts, and every key has a default.\n",
	)
	if len(gates) == 0 {
		file.WriteString("\n# A gate is a shell command that must exit 0 before a change can be accepted.\n" +
			"# [[gates.checks]]\n# id = \"test\"\n# cmd = \"make test\"\n")
	}
	purposes := map[Builtin]string{
		BaseTests: "# If a change edits or removes tests, this runs the old ones on it. Each that fails is a finding.\n",
		RedGreen:  "# This shows whether a change's tests fail without it. It holds nothing.\n",
	}
	for _, g := range gates {
		if g.Tier == defaultTier {
			g.Tier = ""
		}
		file.WriteString("\n" + purposes[g.Builtin] + "[[gates.checks]]\n")
		written := check{g.ID, g.Cmd, g.Builtin, g.Needs, g.Gating, g.Tier, g.Inputs}
		if err := toml.NewEncoder(file).Encode(written); err != nil {
			return nil, err
		}
	}
	table, err := worktree.Table()
	if len(table) > 0 {
		file.WriteString("\n# Gates run in a private workspace, which holds the commit and what this table adds.\n")
		file.Write(table)
	}
	return file.Bytes(), err
}

// Table returns the table as pdca.toml has it, or nothing if it sets no key.
func (w Worktree) Table() ([]byte, error) {
	keys, err := toml.Marshal(w)
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return nil, nil
	}
	return append([]byte("[worktree]\n"), keys...), nil
}
