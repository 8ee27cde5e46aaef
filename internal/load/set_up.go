package load

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// SetUpTrailer returns the line by which a commit of `init` vouches for what it changes beside the policy,
// or "" if it changes nothing else. It names that content, so it does not cover what an amend adds.
func SetUpTrailer(change record.Change) string {
	beside := slices.DeleteFunc(slices.Clone(change), func(f record.FileChange) bool {
		return f.Path == record.FileConfig || strings.HasPrefix(f.Path, record.DirPolicy+"/")
	})
	if len(beside) == 0 {
		return ""
	}
	return "Pdca-Set-Up: " + string(beside.Digest())
}

// useUnpushedSetUp judges against the local default branch while the remote's has no policy,
// and each unpushed commit is set-up: it changes only the policy, or is as `init` made it.
//
//	O              origin/main, with no policy
//	 \
//	  S            main: the commit that `init` made
//	   \
//	    A---B      the first loop
//
// The loop's change is then S..B, and so stays the same once S is pushed.
func (p *Project) useUnpushedSetUp() error {
	local, err := p.Repo.FindBranch(p.Default.Name, gitstate.Heads)
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	entry, err := p.Repo.Lookup(local.Tip.Tree, record.FileConfig)
	if entry.ID == "" {
		return err
	}
	unpushed, err := p.Repo.Between(context.Background(), p.Default.Tip.ID, local.Tip.ID)
	if err != nil {
		return err
	}
	for _, id := range unpushed.Commits {
		setUp, err := IsSetUp(p.Repo, id)
		if !setUp {
			return err
		}
	}
	if len(unpushed.Commits) > 0 {
		p.Default, p.Base, p.Unpushed = local, local, true
	}
	return nil
}

// IsSetUp reports whether a commit changes only the policy, or is as `init` made it.
func IsSetUp(repo *gitstate.Repo, id record.ObjectID) (bool, error) {
	c, err := repo.Commit(id)
	if len(c.Parents) != 1 {
		return false, err
	}
	parent, err := repo.Commit(c.Parents[0])
	if err != nil {
		return false, err
	}
	change, err := repo.Diff(parent.Tree, c.Tree)
	if err != nil {
		return false, err
	}
	trailer := SetUpTrailer(change)
	return trailer == "" || strings.Contains(c.Message, trailer), nil
}
