package hosted

import (
	"context"
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Ask returns the loop as its open pull request presents it: against that
// base, with the decisions given there, and with the description as its brief
// if it has no other. With no pull request, or no GitHub, it returns l.
func Ask(ctx context.Context, l *load.Loop) (*load.Loop, error) {
	return AskIf(ctx, l, (*forge.Pull).Open)
}

// AnyPull makes AskIf take a pull request that has ended too.
func AnyPull(*forge.Pull) bool { return true }

// AskIf is Ask for a pull request that want picks.
func AskIf(ctx context.Context, l *load.Loop, want func(*forge.Pull) bool) (*load.Loop, error) {
	if l.Subject == verdict.WorkItem && l.Pull == nil {
		return l, AttestItem(ctx, l)
	}
	ownBranch := l.Branch.Name != "" && l.Branch.Name != l.Project.Default.Name
	if l.Pull != nil || l.Landed() || l.Subject == verdict.ReportedLoop || !ownBranch {
		return l, nil
	}
	// A branch that was never pushed has no pull request, and costs no process.
	published, err := recordedPublish(l)
	if err != nil {
		return nil, err
	}
	_, err = l.Repo.FindBranch(l.Branch.Name, gitstate.Origin)
	if errors.Is(err, gitstate.ErrNotFound) && published == nil {
		return l, nil
	}
	hub, err := l.Project.ForgeIfAny(ctx)
	if hub == nil {
		return l, err
	}
	pr, err := FindPull(ctx, l, hub, published, hub.Repo().Owner)
	switch {
	case err != nil:
		return nil, err
	case pr == nil || !want(pr):
		return l, nil
	case pr.Open():
		return attested(ctx, l.Project, hub, pr, l.Branch, l.Onto)
	}
	if pr, err = hub.Pull(ctx, pr.Number); err != nil { // A listing does not say who merged.
		return nil, err
	}
	pushed, err := openPull(ctx, l.Project, hub, pr)
	if err != nil {
		return l, err
	}
	if pushed.ID != l.ID {
		return l, nil // A branch's name can be used again.
	}
	return pushed, Attest(ctx, pushed)
}

// WithDecisions returns the view with the decisions that were given on the loop's pull
// request, and still against the same base. A pull request that was closed
// without a merge holds the loop.
func WithDecisions(ctx context.Context, v *load.View) (*load.View, error) {
	l := v.Loop
	asked, err := AskIf(ctx, l, AnyPull)
	if err != nil {
		return v, err
	}
	switch {
	case asked.Pull == nil:
		return v, nil
	case !asked.Pull.Open() && !asked.Pull.Merged():
		return v, fault.Heldf("pull request %d was closed without a merge; reopen it, or run %s",
			asked.Pull.Number, v.Snapshot.Command("publish"))
	}
	l.Outside.Attested = asked.Outside.Attested
	decided, err := l.Load(ctx)
	if err != nil {
		return v, err
	}
	return decided, nil
}

// recordedPublish returns the loop's publish.json, or nil. Load reports one that is damaged.
func recordedPublish(l *load.Loop) (*record.Publish, error) {
	if l.ID == "" {
		return nil, nil
	}
	entry, err := l.Repo.Lookup(l.Branch.Tip.Tree, l.Dir()+"/"+record.FilePublish)
	if err != nil {
		return nil, err
	}
	if entry.Mode != record.ModeFile {
		return nil, nil
	}
	data, err := l.Repo.Blob(entry.ID, record.MaxSize)
	if err != nil {
		return nil, err
	}
	return record.ParseBundle(record.Files{record.FilePublish: data}).Publish, nil
}

// FindPull returns the branch's pull request, or nil: the recorded one if it is
// open, else an open one from the branch of owner, else the latest.
func FindPull(
	ctx context.Context,
	l *load.Loop,
	hub forge.Forge,
	published *record.Publish,
	owner string,
) (*forge.Pull, error) {
	var recorded *forge.Pull
	if published != nil && published.PR > 0 && hub.Repo().Is(published.Repo) {
		pr, err := hub.Pull(ctx, published.PR)
		if err != nil {
			return nil, err
		}
		// The record is the author's claim, and may name anyone's pull request.
		if pr.Head.Branch == l.Branch.Name || LocalBranch(pr) == l.Branch.Name {
			recorded = pr
			if pr.Open() {
				return pr, nil
			}
		}
	}
	pulls, err := hub.PullsFrom(ctx, owner, l.Branch.Name)
	if err != nil {
		return recorded, err
	}
	if len(pulls) == 0 {
		return recorded, nil
	}
	return &pulls[max(slices.IndexFunc(pulls, func(p forge.Pull) bool { return p.Open() }), 0)], nil
}

// LocalBranch is the local branch for a pull request. A fork's own name may be any of ours.
func LocalBranch(pr *forge.Pull) string {
	if pr.FromFork() {
		return newloop.PullID(pr.Number).Branch()
	}
	return pr.Head.Branch
}

// attested returns the loop of a local head as an open pull request presents it.
func attested(
	ctx context.Context,
	p *load.Project,
	hub forge.Forge,
	pr *forge.Pull,
	head, base gitstate.Branch,
) (l *load.Loop, err error) {
	if base.Name != pr.Base.Branch {
		if err := p.Repo.Fetch(ctx, gitstate.OriginName, gitstate.Tracking(pr.Base.Branch)); err != nil {
			return nil, err
		}
		if base, err = p.Repo.FindBranch(pr.Base.Branch, gitstate.Origin); err != nil {
			return nil, err
		}
	}
	on, err := p.On(head, base, p.Default)
	if err != nil {
		return nil, err
	}
	if l, err = asPull(ctx, on, hub, pr); err != nil {
		return nil, err
	}
	on.Head = p.Head
	return l, Attest(ctx, l)
}
