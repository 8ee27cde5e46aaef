package load

import (
	"path"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// Role loads a role, with the policy's own folder for it.
func (p *Project) Role(name record.Role) (*roles.Role, error) {
	listing := gitstate.Listing{}
	err := p.Repo.Walk(p.PolicyTree, path.Join(roles.Dir, string(name)), func(file string, e gitstate.Entry) bool {
		// A folder may also hold a script for its runner, or notes for people.
		if roles.IsFile(file) && !e.IsTree() {
			listing[file] = e.ID
		}
		return false
	})
	if err != nil {
		return nil, err
	}
	files, err := p.Repo.Read(listing, nil)
	if err != nil {
		return nil, err
	}
	return roles.Load(name, files)
}
