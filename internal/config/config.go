// Package config reads pdca.toml. Every key has a default, and an unknown key
// or value is an error that names its line.
package config

import (
	"io/fs"
	"path"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Config is pdca.toml with its defaults filled in. A field's doc tag is its
// line in the generated reference.
type Config struct {
	Project  Project              `toml:"project"`
	Gates    Gates                `toml:"gates"`
	Worktree Worktree             `toml:"worktree"`
	Doctor   Doctor               `toml:"doctor"`
	Roles    map[record.Role]Role `toml:"roles"`
	Driver   Driver               `toml:"driver"`
	Exempt   Exempt               `toml:"exempt"`
	GitHub   GitHub               `toml:"github"`
	Items    Items                `toml:"items"`
	Policy   Policy               `toml:"policy"`
	Presets  Presets              `toml:"presets"`
}

// Project is the [project] table.
type Project struct {
	Root string `toml:"root" doc:"Directory that holds the records."`
}

// Worktree is the [worktree] table.
type Worktree struct {
	Setup string `toml:"setup" doc:"Shell command that prepares a pooled worktree, such as npm ci."`
}

// Doctor is the [doctor] table.
type Doctor struct {
	Checks []Probe `toml:"checks"`
}

// Probe proves that a tool is present and works.
type Probe struct {
	ID       string `toml:"id" doc:"Name of the tool, as briefs and builders call it."`
	Cmd      string `toml:"cmd" doc:"Shell command that exits 0 when the tool works."`
	Hint     string `toml:"hint" doc:"How to install it."`
	Required bool   `toml:"required" doc:"Run it before any gate, so a broken host is never blamed on a change."`
}

// Default returns the config of an empty pdca.toml.
func Default() *Config {
	return &Config{
		Project: Project{Root: "docs/specs"},
		Driver:  defaultDriver(),
		GitHub:  defaultGitHub(),
		Items:   defaultItems(),
		Policy:  defaultPolicy(),
	}
}

func (c *Config) validate(v *validator) {
	root := path.Clean(c.Project.Root)
	top, _, _ := strings.Cut(strings.ToLower(root), "/")
	if !fs.ValidPath(root) || strings.ContainsAny(root, "\\\n\r:") || strings.HasPrefix(root, "-") ||
		top == "." || top == ".git" || top == ".github" || top == record.DirPolicy || top == record.DirExtensions {
		v.at("project", "root").errorf("must be a directory of its own inside the repository, such as docs/specs")
	}
	c.Project.Root = root
	for i, probe := range c.Doctor.Checks {
		at := v.at("doctor", "checks").index(i)
		at.require("id", probe.ID)
		at.require("cmd", probe.Cmd)
	}
	c.Gates.validate(v.at("gates"))
	c.validateRoles(v.at("roles"))
	c.Driver.validate(v.at("driver"))
	c.Exempt.validate(v.at("exempt"))
	c.GitHub.validate(v.at("github"))
	c.Items.validate(v.at("items"))
	c.Policy.validate(v.at("policy"))
	c.Presets.validate(v.at("presets"))
}
