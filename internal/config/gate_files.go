package config

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// HandsIn lists the patterns of the files that the gate must write.
func (g Gate) HandsIn() []string {
	return slices.DeleteFunc([]string{g.JUnit, g.SARIF, g.Coverage}, func(pattern string) bool { return pattern == "" })
}

// addFiles adds what the gate hands in to its definition. A gate that hands in nothing keeps its digest.
func (g Gate) addFiles(f record.Fields) record.Fields {
	if len(g.HandsIn()) == 0 {
		return f
	}
	return f.Add(g.JUnit, g.SARIF, g.Coverage)
}

// validateFiles also gives a red-green or base-tests gate the junit of the gate whose command it repeats.
func (gs *Gates) validateFiles(g *Gate, v *validator) {
	namesTests := g.Builtin == RedGreen || g.Builtin == BaseTests
	for _, need := range gs.Checks {
		if namesTests && g.JUnit == "" && need.Cmd == g.Cmd && slices.Contains(g.Needs, need.ID) {
			g.JUnit = need.JUnit
		}
	}
	check := func(key, pattern string, allowed bool) {
		if pattern == "" {
			return
		}
		if !allowed {
			v.at(key).errorf("is not read by a %s gate; put it on the gate that runs the command", g.Builtin)
		}
		v.globs(key, []string{pattern})
	}
	check("junit", g.JUnit, g.Builtin == "" || namesTests)
	check("sarif", g.SARIF, g.Builtin == "")
	check("coverage", g.Coverage, g.Builtin == "")
}
