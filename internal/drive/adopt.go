package drive

import (
	"context"
	"fmt"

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
	if err := l.Repo.Git.Write(ctx, nil, "branch", "--quiet", "--", name, l.Branch.Ref); err != nil {
		return fmt.Errorf("make a local branch for %s: %w", l.ID.Short(), err)
	}
	l.Branch.Ref = gitstate.Heads + name
	text := fmt.Sprintf("%s now has a local branch; share what is recorded there with git push origin %s",
		l.ID, phrase.ShellWord(name))
	l.Project.Tell(load.Event{Loop: l.ID, Text: text})
	return nil
}
