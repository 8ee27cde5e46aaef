package start

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/share"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// Issue begins a loop for an issue. One that is closed leaves it RESOLVED.
func Issue(ctx context.Context, p *load.Project, number int, req newloop.Request) (*load.View, error) {
	issue, err := hosted.Issue(ctx, p, number)
	if err != nil {
		return nil, err
	}
	req.FromIssue(issue)
	v, err := Loop(ctx, p, req)
	if err != nil {
		return nil, err
	}
	if !v.AwaitsTicket() {
		return v, nil
	}
	return share.NoteTicket(ctx, v, issue)
}

// Pull checks out an open pull request. Unless it has a loop, it begins
// one whose brief is the description, in a work item or none.
func Pull(
	ctx context.Context,
	p *load.Project,
	number int,
	item record.LoopID,
	own newloop.Request,
) (*load.View, error) {
	pushed, err := hosted.Find(ctx, p, hosted.Address{Number: number, Pushed: true})
	if err != nil {
		return nil, err
	}
	pull := pushed.Pull
	if pull == nil || !pull.Open() {
		return nil, fault.Heldf("pull request %d is not open", number)
	}
	req := newloop.FromPull(pull.Pull, item)
	req.Values = own.Values
	if own.Brief != nil {
		req.Brief, req.BriefName = own.Brief, own.BriefName
	} else if pushed.ID == "" {
		req.Brief = render.IssueBrief(pull.Title, pull.Body)
	}
	req.Files = record.Files{}
	link := &record.Publish{
		Repo:   pull.Forge.Repo().String(),
		Branch: pull.Head.Branch,
		Base:   pull.Base.Branch,
		PR:     number,
		URL:    pull.URL,
	}
	if err := req.Files.Put(record.FilePublish, link); err != nil {
		return nil, err
	}
	branch, err := checkOut(ctx, p, pull.Pull)
	if err != nil {
		return nil, err
	}
	on, err := p.On(branch, pushed.Onto, pushed.Project.Default)
	if err != nil {
		return nil, err
	}
	l, err := on.Current(ctx)
	if err != nil {
		return nil, err
	}
	if l.ID != "" {
		return l.Load(ctx)
	}
	return Loop(ctx, on, req)
}

// checkOut switches to a pull request's branch, and makes it if there is none.
func checkOut(ctx context.Context, p *load.Project, pr *forge.Pull) (gitstate.Branch, error) {
	name := hosted.LocalBranch(pr)
	if name == p.Default.Name {
		return gitstate.Branch{}, fault.Heldf("pull request %d is from %s, which cannot have a loop", pr.Number, name)
	}
	if !pr.FromFork() {
		// publish replaces only what this clone has seen of the branch.
		if err := p.Repo.Fetch(ctx, gitstate.OriginName, gitstate.Tracking(name)); err != nil {
			return gitstate.Branch{}, err
		}
	}
	local, err := p.Repo.FindBranch(name, gitstate.Heads)
	if errors.Is(err, gitstate.ErrNotFound) {
		head, err := p.Repo.Commit(pr.Head.Commit)
		if err != nil {
			return local, err
		}
		return newBranch(ctx, p, name, head)
	}
	if err != nil {
		return local, err
	}
	missing, err := p.Repo.Between(ctx, local.Tip.ID, pr.Head.Commit)
	if err != nil {
		return local, err
	}
	if len(missing.Commits) > 0 {
		return local, fault.Heldf("the branch %s lacks commits of pull request %d; switch to it and run git pull %s %s",
			name, pr.Number, gitstate.OriginName, pr.Ref)
	}
	return local, p.Repo.Switch(ctx, name)
}
