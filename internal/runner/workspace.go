package runner

import (
	"context"
	"path/filepath"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

// Workspace is the directory that one role works in.
type Workspace struct {
	Dir string
	// throwaway says that nothing done in Dir is kept.
	throwaway bool
	// environ is the environment that the role inherits. If it is nil, that is proc.UntrustedEnv.
	environ []string
	// hidden lists what the role must not read, and readable the exceptions.
	hidden, readable []string
	// checkout is the user's own, which has the scripts that are not committed.
	checkout string
	// unapproved lists the scripts that are committed, but not on the default branch.
	unapproved []string
	// diff is the change that Dir holds, if it has one.
	diff roles.Input
	// Only a throwaway has these two.
	reset   func(context.Context) error
	release func() error
}

// Build is the builder's workspace, a pooled worktree.
func Build(repo *gitstate.Repo, tree *workspace.Worktree) *Workspace {
	return &Workspace{
		Dir: tree.Top, environ: tree.Environ(), checkout: repo.Top,
		hidden: []string{pools(tree.Top)}, readable: tree.Borrowed(),
	}
}

// Release gives a throwaway back to its pool. A worktree stays with whoever leased it.
func (w *Workspace) Release() error {
	if !w.throwaway {
		return nil
	}
	return w.release()
}

// pools is the directory that holds the pooled directory dir and all others, of every repository.
func pools(dir string) string { return filepath.Dir(filepath.Dir(dir)) }
