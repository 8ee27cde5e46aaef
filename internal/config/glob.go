package config

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Globs are patterns over paths from the repository's root. A pattern that
// matches a directory matches everything below it.
type Globs []string

// Match reports whether a pattern matches file or a directory above it.
func (g Globs) Match(file string) bool {
	for _, pattern := range g {
		pattern = strings.TrimSuffix(pattern, "/")
		if pattern == file || doublestar.MatchUnvalidated(pattern, file) ||
			doublestar.MatchUnvalidated(pattern+"/**", file) {
			return true
		}
	}
	return false
}

// Reaches reports whether a pattern could match something below dir.
func (g Globs) Reaches(dir string) bool {
	for _, pattern := range g {
		base, rest := doublestar.SplitPattern(pattern)
		if strings.HasPrefix(base+"/", dir+"/") {
			// All that it matches lies in dir.
			return true
		}
		startsAboveDir := base == "." || strings.HasPrefix(dir, base+"/")
		descends := strings.Contains(rest, "/") || strings.Contains(rest, "**")
		if startsAboveDir && descends {
			return true
		}
	}
	return false
}
