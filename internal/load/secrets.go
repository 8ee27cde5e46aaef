package load

import (
	"os"

	"github.com/git-pdca/gh-pdca/internal/secret"
)

// Secrets returns the values that must reach no commit: those in our
// environment, and those in the checkout's files that `[worktree] copy` names.
func (p *Project) Secrets() (secret.Set, error) {
	copied, err := secret.FromFiles(os.DirFS(p.Repo.Top), p.Config.Worktree.Copy)
	if err != nil {
		return nil, err
	}
	return append(secret.FromEnv(os.Environ()), copied...), nil
}
