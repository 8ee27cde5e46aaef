// Package agent holds all that git pdca knows about each vendor's coding agent.
package agent

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// vendors is the one list of vendors.
var vendors = []*Vendor{
	{Name: record.Claude, Title: "Claude Code", SkillDir: ".claude/skills"},
	{Name: record.Codex, Title: "Codex", SkillDir: ".agents/skills"},
	{Name: record.Gemini, Title: "Gemini", SkillDir: ".agents/skills"},
}

// Vendor describes one vendor's agent.
type Vendor struct {
	// Name is the runner's name in pdca.toml and in records.
	Name record.Runner
	// Title is the name that people know it by.
	Title string
	// SkillDir is where it looks for a repository's skills.
	SkillDir string
}

// Names lists the vendors as pdca.toml names them.
func Names() []string {
	var names []string
	for _, v := range vendors {
		names = append(names, string(v.Name))
	}
	return names
}

// Titles names all vendors in a phrase, as in "A, B and C".
func Titles() string {
	var titles []string
	for _, v := range vendors {
		titles = append(titles, v.Title)
	}
	last := len(titles) - 1
	return strings.Join(titles[:last], ", ") + " and " + titles[last]
}

// SkillFiles lists the paths at which a repository must hold our skill for every vendor to find it.
func SkillFiles() []string {
	var files []string
	for _, v := range vendors {
		file := v.SkillDir + "/git-pdca/SKILL.md"
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}
