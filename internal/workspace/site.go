package workspace

import (
	"path/filepath"

	"github.com/git-pdca/gh-pdca/internal/salvage"
)

// Site says where a builder works in this worktree. The caller adds what the work is for.
func (w *Worktree) Site() *salvage.Site {
	return &salvage.Site{Dir: w.Top, Index: filepath.Join(w.gitDirOf(checkout{}), "index"), Copied: w.copied}
}
