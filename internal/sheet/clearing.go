package sheet

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// NeedsClearing reports whether id names an open finding, or a red gate that nobody has waived.
func (s *Sheet) NeedsClearing(id string) bool {
	open := func(f record.Finding) bool { return string(f.ID) == id && f.Blocks() }
	red := func(g Gate) bool { return string(g.ID) == id && g.Result.Red() && !g.Advisory && g.Waived == nil }
	return slices.ContainsFunc(s.Findings, open) || slices.ContainsFunc(s.Gates, red)
}
