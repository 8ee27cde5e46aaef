// Package publish pushes a loop and keeps its pull request up to date.
package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/handler/share"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Result is how far Run got.
type Result struct {
	View *load.View
	// PR is nil if none is open.
	PR     *forge.Pull
	Opened bool
}

// publisher is one run of Run.
type publisher struct {
	txn *drive.Txn
	hub forge.Forge
	// remote is where the branch goes, and fork is that repository.
	remote string
	fork   forge.Repo
	pr     *forge.Pull
	opened bool
	// advanced says that the loop's steps were taken, so that its view is worth showing.
	advanced bool
}

// Run brings the loop's evidence up to date, runs its deferred gates, pushes
// it, and opens its pull request or finds it. The pull request is a draft until
// the loop is accepted. A rerun does only what is left.
func Run(ctx context.Context, l *load.Loop) (Result, error) {
	onTicket, err := discussedOnTicket(ctx, l)
	if err != nil {
		return Result{}, err
	}
	if onTicket {
		v, err := postToTicket(ctx, l)
		return Result{View: v}, err
	}
	p := &publisher{}
	v, err := drive.Run(ctx, l, func(t *drive.Txn) error {
		p.txn = t
		if err := p.connect(ctx); err != nil {
			return err
		}
		if err := p.publish(ctx); err != nil {
			return err
		}
		return p.report(ctx)
	})
	result := Result{PR: p.pr, Opened: p.opened}
	if p.advanced {
		result.View = v
	}
	return result, err
}

// connect finds where the branch goes, and its open pull request with the decisions given there.
func (p *publisher) connect(ctx context.Context) (err error) {
	l, project := p.txn.Loop, p.txn.Loop.Project
	if p.hub, err = project.Forge(ctx); err != nil {
		return err
	}
	if project.Unpushed {
		return fault.Heldf(
			"origin/%s lacks the commit that set up git pdca, and the pull request would carry it; push %[1]s first",
			project.Default.Name)
	}
	if home := project.Default.Remote(); home != "" && home != gitstate.OriginName {
		return fault.Heldf("the default branch is %s, and the pull request would go to origin; run "+
			"git remote rename origin fork && git remote rename %s origin && git config remote.pushDefault fork",
			project.Default.Label(), phrase.ShellWord(home))
	}
	if p.remote, err = l.Repo.PushRemote(l.Branch.Name); err != nil {
		return err
	}
	url, err := l.Repo.RemoteURL(ctx, p.remote)
	if err != nil {
		return err
	}
	if p.fork, err = project.Connector.Locate(cmp.Or(url, p.remote)); err != nil {
		return fmt.Errorf("cannot push %s: %w", l.Branch.Name, err)
	}
	published := p.txn.View.Snapshot.Bundle.Publish
	pr, err := hosted.FindPull(ctx, l, p.hub, published, p.fork.Owner)
	switch {
	case err != nil:
		return err
	case pr == nil:
		return nil
	case pr.Merged() && published != nil && published.PR == pr.Number && !goesOn(p.txn.View):
		return fault.Heldf("pull request %d was merged; run git fetch, and begin a new loop for new work", pr.Number)
	case !pr.Open():
		return nil
	case pr.Head.Branch != l.Branch.Name || !p.fork.Is(pr.Head.Repo.String()):
		return fault.Heldf("pull request %d is from %s; push there yourself: git push REMOTE %s",
			pr.Number, pr.Head.Repo, phrase.ShellWord(l.Branch.Name+":"+pr.Head.Branch))
	}
	p.pr, l.Pull = pr, &load.Pull{Pull: pr, Forge: p.hub, Judged: l.Branch.Tip.ID}
	if err := hosted.Attest(ctx, l); err != nil {
		return err
	}
	return p.txn.Reload(ctx)
}

// goesOn reports whether a branch is a work item's that starts from the merge of its last pull request.
func goesOn(v *load.View) bool {
	link := v.Loop.Dir() + "/" + record.FilePublish
	return v.Loop.Subject == verdict.WorkItem && !slices.Contains(v.Snapshot.Diff.Paths(), link)
}

func (p *publisher) publish(ctx context.Context) error {
	l := p.txn.Loop
	if err := p.advance(ctx, gating.Options{}); err != nil {
		if fault.KindOf(err) != fault.Held || !onlyTextIsRed(p.txn.View) {
			return err
		}
	}
	base, err := baseOf(ctx, l)
	if err != nil {
		return err
	}
	text, err := p.describe(ctx)
	if err != nil {
		return err
	}
	if err := p.runDeferredGates(ctx, text); err != nil {
		return err
	}
	link := record.Publish{Repo: p.hub.Repo().String(), Branch: l.Branch.Name, Base: base}
	if p.pr == nil {
		if err := p.push(ctx); err != nil {
			return err
		}
		text.Head, text.Base, text.Draft = p.fork.Owner+":"+l.Branch.Name, base, !isReady(p.txn.View)
		if p.pr, err = p.hub.CreatePull(ctx, text); err != nil {
			err = fmt.Errorf("%s was pushed, and no pull request was opened: %w", l.Branch.Name, err)
			return errors.Join(err, p.txn.RecordOne(ctx, "publish", record.FilePublish, &link))
		}
		p.opened = true
	}
	// A commit after an approval on the forge would dismiss it.
	if !p.txn.View.ApprovedOnForge() {
		link.PR, link.URL = p.pr.Number, p.pr.URL
		if err := p.txn.RecordOne(ctx, "publish", record.FilePublish, &link); err != nil {
			return err
		}
	}
	return p.update(ctx, text.Body, base)
}

// isReady reports whether the pull request should be out of draft. A work item's documents are there to be reviewed.
func isReady(v *load.View) bool { return v.Done() || v.Loop.Subject == verdict.WorkItem }

// update pushes to an open pull request. It is never ready with content whose accept went stale.
func (p *publisher) update(ctx context.Context, body, base string) error {
	ready := isReady(p.txn.View)
	wasAccepted := slices.ContainsFunc(p.txn.View.Snapshot.Bundle.Decisions, func(d *record.Decision) bool {
		return d.Token == record.TokenAccept
	})
	if wasAccepted && !ready {
		if err := p.setDraft(ctx, true); err != nil {
			return err
		}
	}
	var edit forge.PullEdit
	if body != p.pr.Body {
		edit.Body = body
	}
	if base != p.pr.Base.Branch {
		edit.Base = base
	}
	if edit != (forge.PullEdit{}) {
		if _, err := p.hub.EditPull(ctx, p.pr.Number, edit); err != nil {
			return err
		}
	}
	if err := p.push(ctx); err != nil {
		return err
	}
	if ready {
		return p.setDraft(ctx, false)
	}
	return nil
}

func (p *publisher) setDraft(ctx context.Context, draft bool) error {
	if p.pr.Draft == draft {
		return nil
	}
	if err := p.hub.SetDraft(ctx, p.pr, draft); err != nil {
		return err
	}
	p.pr.Draft = draft
	return nil
}

func (p *publisher) push(ctx context.Context) error {
	return p.txn.Loop.Repo.PushBranch(ctx, p.remote, p.txn.Loop.Branch)
}

// baseOf returns the branch that a loop's pull request is for. In a stack that
// is the branch of the loop just below, which is the one that has all the others:
//
//	main---a---b---c        c is for b, and b for a
func baseOf(ctx context.Context, l *load.Loop) (string, error) {
	for _, id := range l.Under {
		lower, err := l.Project.Find(ctx, id)
		if err != nil {
			return "", err
		}
		if lower.Landed() || len(lower.Under) < len(l.Under)-1 {
			continue
		}
		_, err = l.Repo.FindBranch(lower.Branch.Name, gitstate.Origin)
		if errors.Is(err, gitstate.ErrNotFound) {
			return "", fault.Heldf("%s sits on %s, which origin lacks; run git pdca publish %s first",
				l.ID.Short(), id.Short(), id.Short())
		}
		return lower.Branch.Name, err
	}
	return l.Onto.Name, nil
}

// report tells the ledger, which someone who pushes to a fork cannot write.
func (p *publisher) report(ctx context.Context) error {
	if !p.fork.Is(p.hub.Repo().String()) {
		return nil
	}
	l := p.txn.Loop
	if l.Pull == nil {
		l.Pull = &load.Pull{Pull: p.pr, Forge: p.hub}
	}
	l.Pull.Judged = l.Branch.Tip.ID
	v := p.txn.View
	err := share.Send(ctx, v, record.ByCLI)
	if errors.Is(err, ledger.ErrRefused) {
		// The pull request is there, and the next exchange sends the report.
		v.Notes = append(v.Notes, err.Error()+"; then run "+l.Project.Program+" sync")
		return nil
	}
	return err
}
