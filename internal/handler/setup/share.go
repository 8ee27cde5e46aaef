package setup

import (
	"cmp"

	"github.com/git-pdca/gh-pdca/internal/phrase"
)

// ShareCommand returns the command that takes the set-up towards the default branch,
// whose label Lacking gave. It is empty if that is.
func (s *Setup) ShareCommand(lacking string) (string, error) {
	if lacking == "" {
		return "", nil
	}
	def, err := s.Repo.DefaultBranch()
	if err != nil {
		return "", err
	}
	if def.IsLocal() {
		from := phrase.ShellWord(cmp.Or(s.head.Name, s.head.Tip.ID.Short()))
		return "git switch " + phrase.ShellWord(def.Name) + " && git merge " + from, nil
	}
	return "git push " + phrase.ShellWord(def.Remote()) + " " + phrase.ShellWord(cmp.Or(s.head.Name, "HEAD")), nil
}
