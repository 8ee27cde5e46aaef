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
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Published is how far Publish got.
type Published struct {
	View *View
	// PR is nil if none is open.
	PR     *forge.Pull
	Opened bool
}

// publisher is one run of Publish.
type publisher struct {
	*Loop
	Published
	hub forge.Forge
	// remote is where the branch goes, and fork is that repository.
	remote string
	fork   forge.Repo
}

// Publish brings the loop's evidence up to date, runs its deferred gates, pushes
// it, and opens its pull request or finds it. The pull request is a draft until
// the loop is accepted. A rerun does only what is left.
func (l *Loop) Publish(ctx context.Context) (Published, error) {
	if l.IsItem() {
		if v, onTicket, err := l.postToTicket(ctx); onTicket || err != nil {
			return Published{View: v}, err
		}
	}
	p := &publisher{Loop: l}
	err := l.Drive(ctx, func() error {
		for _, step := range []func(context.Context) error{p.connect, p.publish, p.report} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	return p.Published, err
}

func (p *publisher) connect(ctx context.Context) (err error) {
	if p.hub, err = p.Hub(ctx); err != nil {
		return err
	}
	if p.Unpushed {
		return fault.Heldf("origin/%s lacks the commit that set up git pdca, and the pull request would carry it; push %[1]s first", p.Default.Name)
	}
	if p.remote, err = p.Repo.PushRemote(p.Branch.Name); err != nil {
		return err
	}
	url, err := p.Repo.RemoteURL(ctx, p.remote)
	if err != nil {
		return err
	}
	if p.fork, err = p.connector.Locate(cmp.Or(url, p.remote)); err != nil {
		return fmt.Errorf("cannot push %s: %w", p.Branch.Name, err)
	}
	published, err := p.published()
	if err != nil {
		return err
	}
	pr, err := p.findPull(ctx, p.hub, published, p.fork.Owner)
	switch {
	case err != nil || pr == nil:
		return err
	case pr.Merged() && published != nil && published.PR == pr.Number:
		return fault.Heldf("pull request %d was merged; run git fetch, and begin a new loop for new work", pr.Number)
	case !pr.Open():
		return nil
	case pr.Head.Branch != p.Branch.Name || !p.fork.Is(pr.Head.Repo.String()):
		return fault.Heldf("pull request %d is from %s; push there yourself: git push REMOTE %s",
			pr.Number, pr.Head.Repo.String(), verdict.ShellWord(p.Branch.Name+":"+pr.Head.Branch))
	}
	p.PR, p.Pull = pr, &Pull{Pull: pr, Hub: p.hub, judged: p.Branch.Tip.ID}
	return p.Attest(ctx)
}

func (p *publisher) publish(ctx context.Context) (err error) {
	if err := p.gate(ctx, RunOptions{}); err != nil && (fault.KindOf(err) != fault.Held || !p.onlyTextIsRed()) {
		return err
	}
	base, err := p.base(ctx)
	if err != nil {
		return err
	}
	ask, err := p.describe(ctx)
	if err != nil {
		return err
	}
	if err := p.gateDeferred(ctx, ask); err != nil {
		return err
	}
	link := record.Publish{Repo: p.hub.Repo().String(), Branch: p.Branch.Name, Base: base}
	if p.PR == nil {
		if err := p.push(ctx); err != nil {
			return err
		}
		ask.Head, ask.Base, ask.Draft = p.fork.Owner+":"+p.Branch.Name, base, !p.View.Done() && !p.IsItem()
		if p.PR, err = p.hub.CreatePull(ctx, ask); err != nil {
			return errors.Join(fmt.Errorf("%s was pushed, and no pull request was opened: %w", p.Branch.Name, err), p.link(ctx, link))
		}
		p.Opened = true
	}
	// A commit after an approval on GitHub would dismiss it.
	if !p.View.approvedOnGitHub() {
		link.PR, link.URL = p.PR.Number, p.PR.URL
		if err := p.link(ctx, link); err != nil {
			return err
		}
	}
	return p.update(ctx, ask.Body, base)
}

// update pushes to an open pull request. It is never ready with content whose accept went stale.
func (p *publisher) update(ctx context.Context, body, base string) error {
	accepted := p.View.Done() || p.IsItem() // Its documents are there to be reviewed.
	setDraft := func(draft bool) error {
		if p.PR.Draft == draft {
			return nil
		}
		err := p.hub.SetDraft(ctx, p.PR, draft)
		if err == nil {
			p.PR.Draft = draft
		}
		return err
	}
	if !accepted && slices.ContainsFunc(p.View.Snapshot.Bundle.Decisions, func(d *record.Decision) bool { return d.Token == record.TokenAccept }) {
		if err := setDraft(true); err != nil {
			return err
		}
	}
	var edit forge.PullEdit
	if body != p.PR.Body {
		edit.Body = body
	}
	if base != p.PR.Base.Branch {
		edit.Base = base
	}
	if edit != (forge.PullEdit{}) {
		if _, err := p.hub.EditPull(ctx, p.PR.Number, edit); err != nil {
			return err
		}
	}
	if err := p.push(ctx); err != nil {
		return err
	}
	if accepted {
		return setDraft(false)
	}
	return nil
}

func (p *publisher) push(ctx context.Context) error {
	return p.Repo.PushBranch(ctx, p.remote, p.Branch)
}

func (p *publisher) link(ctx context.Context, link record.Publish) error {
	files := record.Files{}
	if err := files.Put(record.FilePublish, &link); err != nil {
		return err
	}
	v, err := p.Record(ctx, p.View, "publish", files)
	if err == nil {
		p.View = v
	}
	return err
}

// base returns the branch that the pull request is for: in a stack, that of
// the loop just below, if one has all the others.
func (p *publisher) base(ctx context.Context) (string, error) {
	for _, id := range p.Under {
		lower, err := p.Find(ctx, id)
		if err != nil {
			return "", err
		}
		if lower.Landed || len(lower.Under) < len(p.Under)-1 {
			continue
		}
		if _, err = p.Repo.FindBranch(lower.Branch.Name, gitstate.Origin); errors.Is(err, gitstate.ErrNotFound) {
			err = fault.Heldf("%s sits on %s, which origin lacks; run git pdca publish %s first", p.ID, id, id.Short())
		}
		return lower.Branch.Name, err
	}
	return p.Onto.Name, nil
}

// report tells the ledger, which someone who pushes to a fork cannot write.
func (p *publisher) report(ctx context.Context) error {
	if !p.fork.Is(p.hub.Repo().String()) {
		return nil
	}
	if p.Pull == nil {
		p.Pull = &Pull{Pull: p.PR, Hub: p.hub}
	}
	p.Pull.judged = p.Branch.Tip.ID
	return p.View.Share(ctx, record.ByCLI)
}
