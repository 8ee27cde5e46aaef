package detect

import (
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// pyproject is what matters here of a pyproject.toml.
type pyproject struct {
	Project *struct {
		Dependencies []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	// Groups holds requirements, and tables that include another group.
	Groups      map[string][]any             `toml:"dependency-groups"`
	BuildSystem *struct{ Requires []string } `toml:"build-system"`
	Tool        struct {
		UV *struct {
			Workspace struct{ Members, Exclude []string }
			Dev       []string `toml:"dev-dependencies"`
		}
		Poetry *struct {
			Dependencies poetryDependencies
			Dev          poetryDependencies `toml:"dev-dependencies"`
			Group        map[string]struct{ Dependencies poetryDependencies }
		}
	}
}

// poetryDependencies maps a name to a version, a table or a list of tables.
type poetryDependencies map[string]any

func parsePyproject(text string) pyproject {
	var p pyproject
	_ = toml.Unmarshal([]byte(text), &p) // The installer will say what is wrong with it.
	return p
}

func (p pyproject) extras() map[string][]string {
	if p.Project == nil {
		return nil
	}
	return p.Project.Extras
}

// groups returns the requirements of each dependency group, Poetry's among them.
func (p pyproject) groups() map[string][]string {
	groups := map[string][]string{}
	for name, entries := range p.Groups {
		for _, entry := range entries {
			requirement, _ := entry.(string)
			groups[name] = append(groups[name], requirement)
		}
	}
	if p.Tool.Poetry != nil {
		for name, group := range p.Tool.Poetry.Group {
			groups[name] = slices.AppendSeq(groups[name], maps.Keys(group.Dependencies))
		}
	}
	return groups
}

// declares reports whether any list of dependencies has a tool.
func (p pyproject) declares(tool string) bool {
	var always []string
	if p.Project != nil {
		always = append(always, p.Project.Dependencies...)
	}
	if p.Tool.UV != nil {
		always = append(always, p.Tool.UV.Dev...)
	}
	if p.Tool.Poetry != nil {
		always = slices.AppendSeq(always, maps.Keys(p.Tool.Poetry.Dependencies))
		always = slices.AppendSeq(always, maps.Keys(p.Tool.Poetry.Dev))
	}
	return requires(always, tool) || listWith(p.groups(), tool) != "" || listWith(p.extras(), tool) != ""
}

// testLists are the usual names of a list of test dependencies, the best first.
var testLists = []string{"test", "tests", "testing", "dev"}

// listWith returns the name of a group or an extra that has a tool, or "".
func listWith(lists map[string][]string, tool string) string {
	for _, name := range slices.Concat(testLists, slices.Sorted(maps.Keys(lists))) {
		if requires(lists[name], tool) {
			return name
		}
	}
	return ""
}

// listsFor returns the groups or the extras that tests need: those that are named for tests, and those with the tools.
func listsFor(lists map[string][]string, tools []string) []string {
	var names []string
	for _, name := range []string{"test", "tests", "testing"} {
		if len(lists[name]) > 0 {
			names = append(names, name)
		}
	}
	for _, tool := range tools {
		name := listWith(lists, tool)
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// requires reports whether one of the requirements, such as "pytest>=8", installs a tool. A plugin of pytest does.
func requires(requirements []string, tool string) bool {
	return slices.ContainsFunc(requirements, func(requirement string) bool {
		rest, found := strings.CutPrefix(strings.ToLower(strings.TrimSpace(requirement)), tool)
		return found &&
			(rest == "" || strings.ContainsAny(rest[:1], " <>=!~[;@(") || tool == "pytest" && rest[0] == '-')
	})
}
