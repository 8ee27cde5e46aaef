package drive

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// lock makes the caller the loop's only writer. It first finishes any commit
// that a killed process left half made, and brings l up to the branch's tip and tidies it.
func lock(ctx context.Context, l *load.Loop) (unlock func() error, err error) {
	if l.Detached {
		return func() error { return nil }, nil
	}
	if err := adopt(ctx, l); err != nil {
		return nil, err
	}
	if err := refuseWrite(ctx, l); err != nil {
		return nil, err
	}
	if unlock, err = l.Repo.Lock(l.ID); err != nil {
		return nil, err
	}
	if err := catchUp(ctx, l); err != nil {
		return nil, errors.Join(err, unlock())
	}
	if err := tidy(ctx, l); err != nil {
		return nil, errors.Join(err, unlock())
	}
	return unlock, nil
}

// tidy mends what everyday git does to a loop's branch.
func tidy(ctx context.Context, l *load.Loop) error {
	if l.ID == "" || l.Visit != nil || l.Branch.Name == l.Target.Name {
		return nil
	}
	if err := freeCode(ctx, l); err != nil {
		return err
	}
	return dropCarried(ctx, l)
}

func catchUp(ctx context.Context, l *load.Loop) error {
	branch, err := l.Repo.Recover(ctx, l.Branch, l.IsRecord)
	if err != nil {
		return err
	}
	if branch.Tip.ID == l.Branch.Tip.ID {
		return nil
	}
	moved, err := l.Project.LoopOn(ctx, branch, l.Onto)
	if err != nil {
		return err
	}
	if moved.ID != l.ID || moved.Landed() {
		return fault.Heldf("%w", gitstate.ErrMoved)
	}
	moved.Pull, moved.Outside = l.Pull, l.Outside
	*l = *moved
	return nil
}

// refuseWrite says why no record can be committed to a loop, or returns nil.
func refuseWrite(ctx context.Context, l *load.Loop) error {
	rebasing := l.Repo.Rebasing()
	switch {
	case l.Subject == verdict.ImportedLoop:
		return l.WhyTaken(ctx)
	case l.Subject == verdict.LandedLoop:
		return fault.Heldf(
			"%s has landed, so its records are history; git pdca next says how to go on",
			l.ID.Short(),
		)
	case l.Visit != nil && l.Visit.Host != "":
		return fault.Heldf("this branch belongs to %s, and a PR loop never moves a work item; run git switch %s first",
			l.Visit.Host.Short(), l.Target.Name)
	case rebasing != "" && l.Branch.Name == "":
		return l.Repo.RequireIdle(ctx, rebasing)
	case l.Branch.IsLocal():
		return l.Repo.RequireIdle(ctx, l.Branch.Name)
	case l.Pull != nil:
		return fault.Heldf(
			"pull request %d has no branch with %s in this clone; decide on GitHub, or run git pdca start --pr %[1]d",
			l.Pull.Number, l.ID.Short())
	case l.Subject == verdict.ReportedLoop:
		return fault.Heldf(
			"only the ledger has %s; fetch its branch, or check out its pull request with git pdca start --pr N",
			l.ID.Short())
	case l.Branch.Name != "":
		return fault.Heldf("%s is only on origin; run git switch %s", l.ID.Short(), l.Branch.Name)
	}
	create := "-c "
	if _, err := l.Repo.FindBranch(l.ID.Branch(), gitstate.Heads); err == nil {
		create = ""
	}
	return fault.Heldf("HEAD is detached, and records need a branch; run git switch %s%s", create, l.ID.Branch())
}
