package gates

import (
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/git-pdca/gh-pdca/internal/config"
)

// copiedBy lists what one entry of `[worktree] copy` matches in dir.
func copiedBy(pattern, dir string) []string {
	pattern = strings.TrimSuffix(pattern, "/")
	// It fails only for a bad pattern, which the config has refused.
	files, _ := doublestar.Glob(os.DirFS(dir), "{"+pattern+","+pattern+"/**}", doublestar.WithNoFollow())
	return files
}

// lackedCopies lists the entries of `[worktree] copy` that match nothing in dir.
func lackedCopies(declared config.Worktree, dir string) []string {
	var lacked []string
	for _, pattern := range declared.Copy {
		if !strings.HasPrefix(pattern, "!") && len(copiedBy(pattern, dir)) == 0 {
			lacked = append(lacked, pattern)
		}
	}
	return lacked
}

// forgetFailuresForLack drops each recorded failure that lacked a file which is here now. A pass is then no flake.
func (s *session) forgetFailuresForLack() {
	s.Jobs = slices.Clone(s.Jobs)
	for i, job := range s.Jobs {
		if job.Earlier != nil && job.Earlier.FailedWithLess(s.lacked) {
			s.Jobs[i].Earlier = nil
		}
	}
}
