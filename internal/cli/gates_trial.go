package cli

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/handler/setup"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// trialLoop returns what `gates` runs on in a repository with no policy, and says what is about to run.
func (a *app) trialLoop(ctx context.Context) (*load.Loop, error) {
	p, err := a.projectFor(ctx, true)
	if err != nil {
		return nil, err
	}
	trial, err := setup.Try(ctx, p)
	if err != nil {
		return nil, err
	}
	subject := "your last commit"
	if trial.Edited {
		subject = "your files, uncommitted edits included"
	}
	a.prompt().tell(func(p *printer) {
		p.line(plain("There is no " + record.FileConfig + ", so this tries what init would propose, on a copy of " +
			subject + ":"))
		if install := trial.Proposal.Worktree.Setup; install != "" {
			p.line(plain("  setup: "), dim(install))
		}
		for _, g := range trial.Proposal.Gates {
			p.line(plain("  "+string(g.ID)+": "), dim(g.Cmd))
		}
		p.line()
	})
	return trial.Loop, nil
}

// afterTrial says what a trial has left behind, and what comes next.
func (p *printer) afterTrial() {
	p.line()
	p.line(plain("That was a trial: nothing was written to your files, branches or git config."))
	p.line(bold("Next:"), plain(" "), command("git pdca init"))
}
