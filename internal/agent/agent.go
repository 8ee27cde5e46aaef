// Package agent holds all that git pdca knows about each vendor's coding agent:
// where it keeps its files, how to start it and how to read what it prints. It
// does no I/O of its own. Package runner starts the agent and holds it to its
// budget and its fence.
//
// To add a vendor, describe it in a file like claude.go and add it to vendors.
package agent

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// vendors is the one list of vendors. Config, help and the runner's security rules all follow it.
var vendors = []*Vendor{
	&claude,
	&codex,
	&gemini,
}

// Vendor describes one vendor's agent. Every field must be set but the two flags.
type Vendor struct {
	// Name is the runner's name in pdca.toml and in records, and the name of its program.
	Name record.Runner
	// Title is the name that people know it by.
	Title string
	// Package is the npm package that installs it.
	Package string
	// ReportsCost says that it reports dollars, without which max_budget_usd cannot be enforced.
	ReportsCost bool
	// OwnSandbox says that it can confine its own shell, so it reviews with one even without the kernel's fence.
	OwnSandbox bool

	// Home returns the directory where the user's own sessions keep their state.
	Home func(Host) string
	// Transcripts are patterns below Home for what those sessions said. Such a
	// session may have built the change, so no vendor's agent may read them.
	Transcripts []string
	// InstructionFiles and ConfigDirs name the files and directories of a
	// repository that steer it. A change's edits to them are kept from its reviewers.
	InstructionFiles, ConfigDirs []string
	// SkillDir is where it looks for a repository's skills.
	SkillDir string
	// SessionVariable is set in the environment of the commands that it runs.
	SessionVariable string

	// Prepare says how to start it on a task.
	Prepare func(Host, Task) (*Launch, error)
}

// All returns every vendor.
func All() []*Vendor { return slices.Clone(vendors) }

// Find returns the vendor behind a runner, if this binary knows one.
func Find(name record.Runner) (*Vendor, bool) {
	for _, v := range vendors {
		if v.Name == name {
			return v, true
		}
	}
	return nil, false
}

// Known reports whether this binary can run a vendor of that name.
func Known(name record.Runner) bool {
	_, found := Find(name)
	return found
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
