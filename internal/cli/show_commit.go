package cli

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/audit"
	"github.com/git-pdca/gh-pdca/internal/output"
)

// showCommit shows the loop that landed a commit. noLoop is why the name is no loop's, and stands if it is no commit's.
func showCommit(ctx context.Context, a *app, name string, noLoop error) error {
	p, err := a.project(ctx)
	if err != nil {
		return err
	}
	commit, err := p.Repo.Resolve(name)
	if errors.Is(err, gitstate.ErrNotFound) {
		return noLoop
	}
	if err != nil {
		return err
	}
	c, v, err := audit.Show(ctx, p, commit.ID)
	if err != nil {
		return err
	}
	if v == nil && !c.Standing.Passes() {
		err = fault.Heldf("no loop landed commit %s", commit.ID.Short())
	}
	data := &showResult{Commits: []output.Commit{c}}
	if v != nil {
		data.Summary, data.Loops = string(v.SummaryForPrograms()), []output.Loop{v.Result()}
	}
	a.reply(data, func(p *printer) {
		p.line(plain("Commit "+c.Commit.Short()+" is "), standingSpan(c.Standing), plain(": "+aboutCommit(c)))
		if v != nil {
			p.line()
			p.markdown(string(v.Summary()))
		}
	})
	return err
}
