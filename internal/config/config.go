// Package config reads pdca.toml. Every key has a default, and an unknown key
// or value is an error that names its line.
package config

import (
	"io/fs"
	"path"
	"slices"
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
	Approval Approval             `toml:"approval"`
	GitHub   GitHub               `toml:"github"`
	Commits  Commits              `toml:"commits"`
	Items    Items                `toml:"items"`
	Policy   Policy               `toml:"policy"`
	Presets  Presets              `toml:"presets"`

	// Assumed are the seats of a brief that names none.
	Assumed Seats `toml:"-"`
}

// Project is the [project] table.
type Project struct {
	Root string `toml:"root" doc:"Directory that holds the records."`
}

// Default returns the config of an empty pdca.toml.
func Default() *Config {
	return &Config{
		Project:  Project{Root: "docs/specs"},
		Driver:   defaultDriver(),
		Approval: defaultApproval(),
		GitHub:   defaultGitHub(),
		Items:    defaultItems(),
		Policy:   defaultPolicy(),
	}
}

// validate checks every table, and fills in the defaults that depend on other keys.
func (c *Config) validate(v *validator) {
	c.Project.Root = path.Clean(c.Project.Root)
	if !canHoldRecords(c.Project.Root) {
		v.at("project", "root").errorf("must be a directory of its own inside the repository, such as docs/specs")
	}
	c.Doctor.validate(v.at("doctor"))
	c.Gates.validate(v.at("gates"))
	c.Worktree.validate(v.at("worktree"))
	c.validateRoles(v.at("roles"))
	c.Driver.validate(v.at("driver"))
	c.Exempt.validate(v.at("exempt"))
	c.Approval.validate(v.at("approval"))
	c.GitHub.validate(v.at("github"))
	c.Commits.validate(v.at("commits"))
	c.Items.validate(v.at("items"))
	c.Policy.validate(v.at("policy"))
	c.Presets.validate(v.at("presets"))
}

// canHoldRecords reports whether a clean path is inside the repository, is safe
// to hand to git, and shares no directory with git, the workflows or the policy.
func canHoldRecords(root string) bool {
	if !fs.ValidPath(root) || strings.ContainsAny(root, "\\\n\r:") || strings.HasPrefix(root, "-") {
		return false
	}
	top, _, _ := strings.Cut(strings.ToLower(root), "/")
	return !slices.Contains([]string{".", ".git", ".github", record.DirPolicy, record.DirExtensions}, top)
}
