package config

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxPrefix leaves room for the rest of a subject.
const maxPrefix = 40

// Commits is the [commits] table: how the commits that git pdca makes are worded.
type Commits struct {
	Prefix string `toml:"prefix" doc:"Begins the subject of each commit that git pdca words itself, such as chore(pdca): for Conventional Commits."`
}

func (c *Commits) validate(v *validator) {
	c.Prefix = strings.TrimSpace(c.Prefix)
	if len(c.Prefix) > maxPrefix || strings.ContainsFunc(c.Prefix, unicode.IsControl) {
		v.at("prefix").errorf("must be one line of at most %d characters, such as \"chore(pdca):\"", maxPrefix)
	}
}

// Subject words a subject of ours, such as "Set up git pdca", by the project's convention.
// After a prefix it begins in lower case, as commit linters ask.
func (c Commits) Subject(subject string) string {
	if c.Prefix == "" {
		return subject
	}
	_, size := utf8.DecodeRuneInString(subject)
	return c.Prefix + " " + strings.ToLower(subject[:size]) + subject[size:]
}
