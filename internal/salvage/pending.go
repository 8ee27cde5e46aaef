package salvage

import "github.com/git-pdca/gh-pdca/internal/gitstate"

// IsPending reports whether a workspace holds work that Rescue has yet to keep.
// It needs only the common git directory of the workspace's repository.
func IsPending(commonDir, dir string) bool {
	return exists(noteFile(&gitstate.Repo{CommonDir: commonDir}, dir))
}
