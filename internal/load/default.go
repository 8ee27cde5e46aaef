package load

import (
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// refuseLoopAsDefault stops a loop's own branch from judging it. A clone of another machine's checkout
// has that branch as origin/HEAD, and only the loop's brief, which names another target, gives it away.
func (p *Project) refuseLoopAsDefault() error {
	if gitstate.IsUsualDefault(p.Default.Name) || !record.IsName(p.Default.Name) {
		return nil
	}
	brief, err := briefAt(p, p.Default.Tip.Tree, record.LoopID(p.Default.Name).PRLoop())
	if brief == nil {
		return err
	}
	if brief.Branch == "" || brief.Branch == p.Default.Name {
		return nil
	}
	return fault.Usagef("%s is a loop's branch, and cannot be the default branch; fetch %s and run "+
		"git config %s origin/%[2]s", p.Default.Label(), brief.Branch, gitstate.KeyDefaultBranch)
}
