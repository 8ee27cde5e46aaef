package start

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// strays are commits that were made on the target's own branch, and belong on a loop's.
type strays struct {
	// commits are those of the first-parent line, oldest first.
	commits []gitstate.Commit
	// home is where the branch stands without them.
	home gitstate.Commit
}

// findStrays returns the strays of the local target, which has no loop.
//
//	O---P---S---A---B    main
//	|   |   |
//	|   |   the set-up that `init` committed stays, as does all below it
//	|   a commit that any remote or tag has stays
//	origin/main
//
// The strays are A and B, and home is S. A repository with no remote has none: there, the local branch is the
// target itself, and what it has is history.
func findStrays(ctx context.Context, current *load.Loop) (strays, error) {
	repo, found := current.Repo, strays{home: current.Branch.Tip}
	if len(current.Commits) == 0 {
		return found, nil
	}
	unshared, err := repo.Unshared(ctx, found.home.ID)
	if err != nil {
		return found, err
	}
	for slices.Contains(unshared, found.home.ID) && len(found.home.Parents) > 0 {
		parent, err := repo.Commit(found.home.Parents[0])
		if err != nil {
			return found, err
		}
		fromInit, err := bringsSetUp(repo, parent, found.home)
		if err != nil {
			return found, err
		}
		if fromInit {
			break
		}
		found.commits, found.home = append(found.commits, found.home), parent
	}
	slices.Reverse(found.commits)
	// Those that only go on with the set-up, as `signers add` does, stay with it.
	for len(found.commits) > 0 {
		setUp, err := load.IsSetUp(repo, found.commits[0].ID)
		if err != nil {
			return found, err
		}
		if !setUp {
			break
		}
		found.home, found.commits = found.commits[0], found.commits[1:]
	}
	if !slices.Contains(current.Commits, found.home.ID) {
		found.home = current.MergeBase // It is further on, if a pull has merged the target.
	}
	return found, nil
}

// bringsSetUp reports whether a commit is one of `init`: it says so, or adds the policy or the first signer.
func bringsSetUp(repo *gitstate.Repo, parent, c gitstate.Commit) (bool, error) {
	if len(c.Parents) > 1 {
		return false, nil
	}
	change, err := repo.Diff(parent.Tree, c.Tree)
	if err != nil {
		return false, err
	}
	adds := func(f record.FileChange) bool {
		return f.Old == "" && (f.Path == record.FileConfig || f.Path == record.FileSigners)
	}
	trailer := load.SetUpTrailer(change)
	return slices.ContainsFunc(change, adds) || trailer != "" && strings.Contains(c.Message, trailer), nil
}

// leaveTarget switches from the target's own branch to a new one, and takes the strays along. The new branch
// has them before the old one lets go, and no file changes. It returns the project as it then stands.
func leaveTarget(ctx context.Context, current *load.Loop, found strays, name string) (*load.Project, error) {
	p, target := current.Project, current.Branch
	if err := p.Repo.RequireIdle(ctx, target.Name); err != nil {
		return nil, err
	}
	if _, err := newBranch(ctx, p, name, target.Tip); err != nil {
		return nil, err
	}
	p, err := found.takeOff(ctx, p, target)
	if err != nil {
		return nil, err
	}
	if slices.Contains(current.Commits, found.home.ID) && !p.Unpushed {
		p.Tell(load.Event{Text: fmt.Sprintf("%s has commits that %s lacks; push it before you sign off, "+
			"unless they are part of this change", target.Name, p.Base.Label())})
	}
	return p, nil
}

// claimStrays is leaveTarget for a branch that the user has made from the target, and that so has its strays
// already. It leaves the target alone if that has a loop, or another worktree is using it.
func claimStrays(ctx context.Context, current *load.Loop) (*load.Project, error) {
	p := current.Project
	target, err := p.Repo.FindBranch(p.Base.Name, gitstate.Heads)
	if errors.Is(err, gitstate.ErrNotFound) {
		return p, nil
	}
	if err != nil {
		return nil, err
	}
	if !slices.Contains(current.Commits, target.Tip.ID) {
		return p, nil
	}
	checkout, err := p.Repo.CheckoutOf(ctx, target.Name)
	if err != nil {
		return nil, err
	}
	onTarget, err := p.LoopOn(ctx, target, p.Base)
	if err != nil {
		return nil, err
	}
	if checkout != nil || onTarget.ID != "" {
		return p, nil
	}
	if err := p.Repo.RequireIdle(ctx, target.Name); err != nil {
		return nil, err
	}
	found, err := findStrays(ctx, onTarget)
	if err != nil {
		return nil, err
	}
	return found.takeOff(ctx, p, target)
}

// takeOff moves the target back home, now that the checked-out branch has the strays, and says so.
func (s strays) takeOff(ctx context.Context, p *load.Project, target gitstate.Branch) (*load.Project, error) {
	if len(s.commits) == 0 {
		return p, nil
	}
	err := p.Repo.UpdateRef(ctx, target.Ref, target.Tip.ID, s.home.ID, "reset: the commits moved to "+p.Head.Name)
	if err != nil {
		return nil, fmt.Errorf("take the commits that %s has off %s: %w", p.Head.Name, target.Name, err)
	}
	const format = "moved %s that you had not pushed from %s to the new branch %s; %[2]s is back at %[4]s"
	moved := phrase.Count(len(s.commits), "commit")
	p.Tell(load.Event{Text: fmt.Sprintf(format, moved, target.Name, p.Head.Name, s.home.ID.Short())})
	// What is left on the target may be an unpushed set-up, which changes are judged against.
	return reopen(p)
}

func reopen(p *load.Project) (*load.Project, error) {
	opts := load.Options{Program: p.Program, Progress: p.Progress, Connector: p.Connector}
	if p.Base.Name != p.Default.Name {
		opts.Base = p.Base.Label()
	}
	opened, err := load.Open(p.Repo, opts)
	if err == nil && p.Rehearsing() {
		opened.Config = opened.Config.Rehearsed()
	}
	return opened, err
}
