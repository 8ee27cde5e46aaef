package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Hub returns the forge that origin is on. Its error is forge.ErrNoHost
// or forge.ErrNoToken when there is no GitHub to ask.
func (p *Project) Hub(ctx context.Context) (forge.Forge, error) {
	url, err := p.Repo.RemoteURL(ctx, gitstate.OriginName)
	if err != nil {
		return nil, err
	} else if url == "" {
		return nil, fault.Usagef("this repository is %w: it has no remote %s", forge.ErrNoHost, gitstate.OriginName)
	}
	return p.connector.Connect(url)
}

// hubIfAny returns nil when there is no GitHub to ask, and says so if only a login is missing.
func (p *Project) hubIfAny(ctx context.Context) (forge.Forge, error) {
	hub, err := p.Hub(ctx)
	if errors.Is(err, forge.ErrNoToken) {
		p.Tell(Event{Text: "GitHub was not asked: " + err.Error()})
	} else if !errors.Is(err, forge.ErrNoHost) {
		return hub, err
	}
	return nil, nil
}

// AskGitHub returns the loop as its open pull request presents it: against that
// base, with the decisions given there, and with the description as its brief
// if it has no other. With no pull request, or no GitHub, it returns l.
func (l *Loop) AskGitHub(ctx context.Context) (*Loop, error) {
	return l.askGitHub(ctx, (*forge.Pull).Open)
}

func anyPull(*forge.Pull) bool { return true }

func (l *Loop) askGitHub(ctx context.Context, want func(*forge.Pull) bool) (*Loop, error) {
	if l.IsItem() && l.Pull == nil {
		return l, l.AskAboutItem(ctx)
	}
	if l.Pull != nil || l.Landed || l.reported || l.Branch.Name == "" || l.Branch.Name == l.Default.Name {
		return l, nil
	}
	// A branch that was never pushed has no pull request, and costs no process.
	published, err := l.published()
	if err != nil {
		return nil, err
	}
	if _, err := l.Repo.FindBranch(l.Branch.Name, gitstate.Origin); errors.Is(err, gitstate.ErrNotFound) && published == nil {
		return l, nil
	}
	hub, err := l.hubIfAny(ctx)
	if hub == nil {
		return l, err
	}
	pr, err := l.findPull(ctx, hub, published, hub.Repo().Owner)
	switch {
	case err != nil:
		return nil, err
	case pr == nil || !want(pr):
		return l, nil
	case pr.Open():
		return l.attested(ctx, hub, pr, l.Branch, l.Onto)
	}
	if pr, err = hub.Pull(ctx, pr.Number); err != nil { // A listing does not say who merged.
		return nil, err
	}
	pushed, err := l.openPull(ctx, hub, pr)
	if err != nil || pushed.ID != l.ID { // A branch's name can be used again.
		return l, err
	}
	return pushed, pushed.Attest(ctx)
}

// published returns the loop's publish.json, or nil. Load reports one that is damaged.
func (l *Loop) published() (*record.Publish, error) {
	if l.ID == "" {
		return nil, nil
	}
	entry, err := l.Repo.Lookup(l.Branch.Tip.Tree, l.Dir()+"/"+record.FilePublish)
	if err != nil || entry.Mode != record.ModeFile {
		return nil, err
	}
	data, err := l.Repo.Blob(entry.ID, record.MaxSize)
	if err != nil {
		return nil, err
	}
	return record.ParseBundle(record.Files{record.FilePublish: data}).Publish, nil
}

// findPull returns the branch's pull request, or nil: the recorded one if it is
// open, else an open one from the branch of owner, else the latest.
func (l *Loop) findPull(ctx context.Context, hub forge.Forge, published *record.Publish, owner string) (*forge.Pull, error) {
	var recorded *forge.Pull
	if published != nil && published.PR > 0 && hub.Repo().Is(published.Repo) {
		pr, err := hub.Pull(ctx, published.PR)
		if err != nil {
			return nil, err
		}
		// The record is the author's claim, and may name anyone's pull request.
		if pr.Head.Branch == l.Branch.Name || pullBranch(pr) == l.Branch.Name {
			if recorded = pr; pr.Open() {
				return pr, nil
			}
		}
	}
	pulls, err := hub.PullsFrom(ctx, owner, l.Branch.Name)
	if err != nil || len(pulls) == 0 {
		return recorded, err
	}
	return &pulls[max(slices.IndexFunc(pulls, func(p forge.Pull) bool { return p.Open() }), 0)], nil
}

// pullBranch is the local branch for a pull request. A fork's own name may be any of ours.
func pullBranch(pr *forge.Pull) string {
	if pr.FromFork() {
		return PullLoop(pr.Number).Branch()
	}
	return pr.Head.Branch
}

// attested returns the loop of a local head as an open pull request presents it.
func (p *Project) attested(ctx context.Context, hub forge.Forge, pr *forge.Pull, head, base gitstate.Branch) (l *Loop, err error) {
	if base.Name != pr.Base.Branch {
		if err := p.Repo.Fetch(ctx, gitstate.OriginName, gitstate.Tracking(pr.Base.Branch)); err != nil {
			return nil, err
		}
		if base, err = p.Repo.FindBranch(pr.Base.Branch, gitstate.Origin); err != nil {
			return nil, err
		}
	}
	on, err := p.reopen(head, base, p.Default)
	if err != nil {
		return nil, err
	}
	if l, err = on.onPull(ctx, hub, pr); err != nil {
		return nil, err
	}
	on.Head = p.Head
	return l, l.Attest(ctx)
}

func (p *Project) openPull(ctx context.Context, hub forge.Forge, pr *forge.Pull) (*Loop, error) {
	defer p.ledger.Store(nil) // It was fetched too.
	return OpenPull(ctx, p.Repo, hub, pr, Options{Program: p.program, Progress: p.progress, Connector: p.connector})
}

// PullAddress names a loop by its pull request.
type PullAddress struct {
	Number int
	// Repo is "<owner>/<repo>", or empty for origin.
	Repo string
	// Pushed asks for the head that GitHub has, even if a local branch has the loop.
	Pushed bool
}

// LoopOfPull returns the loop of a pull request, which has no ID if there is
// none. It begins no loop. Another repository's is read from the ledger.
func (p *Project) LoopOfPull(ctx context.Context, at PullAddress) (*Loop, error) {
	if at.Number < 1 {
		return nil, fault.Usagef("--pr takes the number of a pull request, and %d is none", at.Number)
	}
	if at.Repo != "" {
		if _, err := forge.ParseRepo(at.Repo); err != nil {
			return nil, err
		}
		url, err := p.Repo.RemoteURL(ctx, gitstate.OriginName)
		if err != nil {
			return nil, err
		}
		// An origin that is not on GitHub is not that repository.
		if origin, _ := p.connector.Locate(url); !origin.Is(at.Repo) {
			l, err := p.reportedFor(at.Repo, at.Number)
			if l == nil && err == nil {
				err = fault.Usagef("the ledger has %w for pull request %d of %s; run git pdca sync, or check the number", ErrNoLoop, at.Number, at.Repo)
			}
			return l, err
		}
	}
	hub, err := p.Hub(ctx)
	if err != nil {
		return nil, err
	}
	pr, err := hub.Pull(ctx, at.Number)
	if err != nil {
		return nil, err
	}
	l, err := p.openPull(ctx, hub, pr)
	if err != nil {
		return nil, err
	}
	if !pr.Open() {
		return l.ended(ctx)
	}
	local, err := p.Repo.FindBranch(pullBranch(pr), gitstate.Heads)
	if err == nil && !at.Pushed {
		here, err := p.LoopOn(ctx, local, l.Onto)
		if err != nil {
			return nil, err
		}
		if here.ID != "" && (here.ID == l.ID || l.ID == "" || l.Pull.Described) {
			return p.attested(ctx, hub, pr, local, l.Onto)
		}
	} else if err != nil && !errors.Is(err, gitstate.ErrNotFound) {
		return nil, err
	}
	return l, l.Attest(ctx)
}

// ended returns a merged pull request's loop as it landed. Any other that has ended is held.
func (l *Loop) ended(ctx context.Context) (*Loop, error) {
	pull, how := l.Pull, "closed without a merge"
	if pull.Merged() {
		tip, err := l.Repo.FindBranch(l.Default.Name, gitstate.Origin)
		if err != nil {
			return nil, err
		}
		now, err := l.reopen(tip, tip, tip)
		if err != nil {
			return nil, err
		}
		landed, err := now.Find(ctx, cmp.Or(l.ID, PullLoop(pull.Number)))
		if !errors.Is(err, ErrNoLoop) && (err != nil || landed.Landed) {
			return landed, err
		}
		how = "merged, and nothing has reported it"
	}
	l.problems = append(l.problems, fmt.Sprintf("pull request %d was %s", pull.Number, how))
	return l, nil
}

func (p *Project) reportedFor(repo string, number int) (*Loop, error) {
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
