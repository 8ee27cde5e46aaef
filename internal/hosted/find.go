package hosted

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
)

// Address names a loop by its pull request.
type Address struct {
	Number int
	// Repo is "<owner>/<repo>", or empty for origin.
	Repo string
	// Pushed asks for the head that GitHub has, even if a local branch has the loop.
	Pushed bool
}

// Addressed returns the loop of a pull request, if one is given, and otherwise
// the loop with a name. A name beside a pull request must be its loop's,
// or its work item's.
func Addressed(ctx context.Context, p *load.Project, name string, pull Address) (*load.Loop, error) {
	switch {
	case pull.Number == 0 && pull.Repo == "":
		return p.Loop(ctx, name)
	case pull.Number == 0:
		return nil, fault.Usagef("--pr-repo needs --pr N")
	}
	l, err := Find(ctx, p, pull)
	switch {
	case err != nil:
		return nil, err
	case l.ID == "" && !pull.Pushed:
		return nil, fault.Usagef("pull request %d has %w; begin one with git pdca start --pr %[1]d",
			pull.Number, load.ErrNoLoop)
	case name != "" && name != string(l.ID) && name != l.ID.Short() && name != string(l.ID.Item()):
		return nil, fault.Usagef("pull request %d is not a loop of %s", pull.Number, name)
	}
	return l, nil
}

// Find returns the loop of a pull request, which has no ID if there is
// none. It begins no loop. Another repository's is read from the ledger.
func Find(ctx context.Context, p *load.Project, at Address) (*load.Loop, error) {
	if at.Number < 1 {
		return nil, fault.Usagef("--pr takes the number of a pull request, and %d is none", at.Number)
	}
	if at.Repo != "" {
		ours, err := isOrigin(ctx, p, at.Repo)
		if err != nil {
			return nil, err
		}
		if !ours {
			return findReported(p, at)
		}
	}
	hub, err := p.Forge(ctx)
	if err != nil {
		return nil, err
	}
	pr, err := hub.Pull(ctx, at.Number)
	if err != nil {
		return nil, err
	}
	l, err := openPull(ctx, p, hub, pr)
	if err != nil {
		return nil, err
	}
	if !pr.Open() {
		return ended(ctx, l)
	}
	local, err := p.Repo.FindBranch(LocalBranch(pr), gitstate.Heads)
	if errors.Is(err, gitstate.ErrNotFound) {
		return l, Attest(ctx, l)
	}
	if err != nil {
		return nil, err
	}
	if !at.Pushed {
		here, err := p.LoopOn(ctx, local, l.Onto)
		if err != nil {
			return nil, err
		}
		if here.ID != "" && (here.ID == l.ID || l.ID == "" || l.Pull.Described) {
			return attested(ctx, p, hub, pr, local, l.Onto)
		}
	}
	return l, Attest(ctx, l)
}

// isOrigin reports whether "<owner>/<repo>" names the project's origin.
func isOrigin(ctx context.Context, p *load.Project, repo string) (bool, error) {
	if _, err := forge.ParseRepo(repo); err != nil {
		return false, err
	}
	url, err := p.Repo.RemoteURL(ctx, gitstate.OriginName)
	if err != nil {
		return false, err
	}
	origin, _ := p.Connector.Locate(url) // An origin that is not on a forge is not that repository.
	return origin.Is(repo), nil
}

// findReported returns the loop of another repository's pull request, from the ledger.
func findReported(p *load.Project, at Address) (*load.Loop, error) {
	l, err := reportedFor(p, at.Repo, at.Number)
	if err != nil {
		return nil, err
	}
	if l == nil {
		const format = "the ledger has %w for pull request %d of %s; run git pdca sync, or check the number"
		return nil, fault.Usagef(format, load.ErrNoLoop, at.Number, at.Repo)
	}
	return l, nil
}

// ended returns a merged pull request's loop as it landed. Any other that has ended is held.
func ended(ctx context.Context, l *load.Loop) (*load.Loop, error) {
	pull, how := l.Pull, "closed without a merge"
	if pull.Merged() {
		tip, err := l.Repo.FindBranch(l.Project.Default.Name, gitstate.Origin)
		if err != nil {
			return nil, err
		}
		now, err := l.Project.On(tip, tip, tip)
		if err != nil {
			return nil, err
		}
		landed, err := now.Find(ctx, cmp.Or(l.ID, newloop.PullID(pull.Number)))
		switch {
		case errors.Is(err, load.ErrNoLoop):
		case err != nil:
			return nil, err
		case landed.Landed():
			return landed, nil
		}
		how = "merged, and nothing has reported it"
	}
	l.Problems = append(l.Problems, fmt.Sprintf("pull request %d was %s", pull.Number, how))
	return l, nil
}

func reportedFor(p *load.Project, repo string, number int) (*load.Loop, error) {
	ledger, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	ids, err := ledger.LoopsOfPull(repo, number)
	if len(ids) == 0 {
		return nil, err
	}
	return p.Reported(ids[len(ids)-1])
}

// openPull is Open with a project's repository and options.
func openPull(ctx context.Context, p *load.Project, hub forge.Forge, pr *forge.Pull) (*load.Loop, error) {
	defer p.ForgetLedger() // It was fetched too.
	return Open(ctx, p.Repo, hub, pr, load.Options{Program: p.Program, Progress: p.Progress, Connector: p.Connector})
}
