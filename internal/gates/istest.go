package gates

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
)

// IsTest reports whether a file has the usual name of a test, or is one for any of a project's gates.
func IsTest(checks []config.Gate, file string) bool {
	return usualTests().Match(file) ||
		slices.ContainsFunc(checks, func(g config.Gate) bool { return g.Tests.Match(file) })
}
