package drive

import (
	"context"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// adopt gives an open loop that is only on origin a local branch to commit to, as git switch would.
func adopt(ctx context.Context, l *load.Loop) error {
	open := l.Subject == verdict.OpenLoop || l.Subject == verdict.WorkItem
	onTarget := l.Visit != nil || l.Branch.Name == l.Target.Name
	if !open || onTarget || l.Pull != nil || l.Branch.Remote() != gitstate.OriginName {
		return nil
	}
	name := l.Branch.Name
	local, err := l.Repo.FindBranch(name, gitstate.Heads)
	if err == nil {
		l.Branch.Ref = local.Ref
		local, err = Follow(ctx, l.Project, local)
		if err == nil && local.Tip.ID != l.Branch.Tip.ID {
			return fault.Heldf("%w", gitstate.ErrMoved)
		}
		return err
	}
	if err := l.Repo.Git.Write(ctx, nil, "branch", "--quiet", "--", name, l.Branch.Ref); err != nil {
		return fmt.Errorf("make a local branch for %s: %w", l.ID.Short(), err)
	}
	if err := l.Repo.SetConfig(ctx, load.BorrowedKey(name), "true"); err != nil {
		return fmt.Errorf("note that %s follows origin's: %w", name, err)
	}
	l.Branch.Ref = gitstate.Heads + name
	text := fmt.Sprintf("%s now has a local branch; share what is recorded there with git push origin %s",
		l.ID.Short(), phrase.ShellWord(name))
	l.Project.Tell(load.Event{Loop: l.ID, Text: text})
	return nil
}

// Follow moves a local branch that adopt made to origin's, if origin has left it behind. It returns the local branch.
func Follow(ctx context.Context, p *load.Project, local gitstate.Branch) (gitstate.Branch, error) {
	latest, err := p.Latest(ctx, local)
	if latest.Ref == local.Ref {
		return local, err
	}
	if err := p.Repo.Advance(ctx, local, latest.Tip, func(string) bool { return false }); err != nil {
		return local, err
	}
	local.Tip = latest.Tip
	return local, nil
}
