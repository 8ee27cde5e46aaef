package start

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Here returns the loop of the branch that is checked out. If the branch has commits and
// no loop, it begins one that is named after the branch, with a brief drafted from them.
func Here(ctx context.Context, p *load.Project) (*load.Loop, error) {
	current, err := p.Current(ctx)
	if err != nil {
		return nil, err
	}
	if current.ID != "" {
		return current, nil
	}
	if err := requireChange(ctx, current); err != nil {
		return nil, err
	}
	prepare := onOwnBranch
	if p.Head.Name == p.Base.Name {
		prepare = moveToNewBranch
	}
	p, id, err := prepare(ctx, current)
	if err != nil {
		return nil, err
	}
	return beginDrafted(ctx, p, id)
}

// requireChange says why no loop can begin unasked on a branch that has none, or returns nil.
func requireChange(ctx context.Context, current *load.Loop) error {
	p := current.Project
	switch {
	case p.Repo.Rebasing() != "":
		return p.Repo.RequireIdle(ctx, p.Repo.Rebasing())
	case p.Head.Name == "":
		return fault.Usagef("HEAD is detached and has %w; make a branch for one with git switch -c NAME",
			load.ErrNoLoop)
	case p.Head.Name == p.Default.Name && p.Base.Name != p.Default.Name:
		return fault.Usagef("%s has %w, and is no change for %s; begin one with git pdca start NAME --base %s",
			p.Head.Name, load.ErrNoLoop, p.Base.Name, phrase.ShellWord(p.Base.Name))
	case p.Head.Ref == p.Base.Ref && !p.Unpushed:
		return fault.Usagef("this branch has %w, and no remote has a copy of it, so its commits count as merged; "+
			"begin one with git pdca start NAME\nif your last commit here was meant as a change, run: "+
			"git switch -c NAME && git branch -f %s HEAD~1", load.ErrNoLoop, phrase.ShellWord(p.Head.Name))
	}
	v, err := current.Load(ctx)
	if err != nil {
		return err
	}
	if len(v.Snapshot.Change) == 0 {
		return fault.Usagef("this branch has %w, and no change to begin one with; commit your change first, "+
			"write a brief with git pdca start NAME, or name a loop from git pdca status", load.ErrNoLoop)
	}
	return nil
}

// moveToNewBranch moves the target's strays to a branch that is named after the first,
// and returns the project as it then stands, with an id for the loop.
func moveToNewBranch(ctx context.Context, current *load.Loop) (*load.Project, record.LoopID, error) {
	p := current.Project
	found, err := findStrays(ctx, current)
	if err != nil {
		return nil, "", err
	}
	if len(found.commits) == 0 {
		return nil, "", fault.Usagef("this branch has %w, and the commits that %s lacks cannot move to one: they are "+
			"set-up, older than that, or shared; push them, or begin a loop with git pdca start NAME",
			load.ErrNoLoop, p.Base.Label())
	}
	oldest := found.commits[0]
	name := record.NameForSubject(newloop.Work{Messages: []string{oldest.Message}}.Subject())
	id, err := freeOfItems(ctx, p, name, 1)
	_, noBranch := p.Repo.FindBranch(string(name), gitstate.Heads, gitstate.Origin)
	if fault.KindOf(err) == fault.Held || noBranch == nil {
		name += "-" + record.LoopID(oldest.ID.Short())
		id, err = freeOfItems(ctx, p, name, 1)
	}
	if err != nil {
		return nil, "", err
	}
	if err := admit(ctx, p, id, p.Head.Tip); err != nil {
		return nil, "", err
	}
	p, err = leaveTarget(ctx, current, found, string(name))
	return p, id, err
}

// onOwnBranch is moveToNewBranch for a branch that the user has made.
func onOwnBranch(ctx context.Context, current *load.Loop) (*load.Project, record.LoopID, error) {
	id, err := idForBranch(ctx, current.Project)
	if err != nil {
		return nil, "", err
	}
	p, err := claimStrays(ctx, current)
	return p, id, err
}

// idForBranch returns a free id that is named after the checked-out branch.
func idForBranch(ctx context.Context, p *load.Project) (record.LoopID, error) {
	name := record.NameFor(p.Head.Name)
	pushed, err := endedOnOrigin(ctx, p)
	if err != nil {
		return "", err
	}
	id, err := freeOfItems(ctx, p, name, pushed.UseOf(name.PRLoop())+1)
	if fault.KindOf(err) == fault.Held {
		return freeOfItems(ctx, p, record.TaggedNameFor(p.Head.Name), 1)
	}
	return id, err
}

// freeOfItems is FreeID from at least the nth use. It also refuses a work item's name,
// since the loop would then be one of that item's.
func freeOfItems(ctx context.Context, p *load.Project, name record.LoopID, n int) (record.LoopID, error) {
	p = p.Still(ctx)
	_, err := p.FindItem(ctx, name)
	if err == nil {
		return "", fault.Heldf("%s is a work item; begin a loop of another name with git pdca start NAME", name.Short())
	}
	if !errors.Is(err, load.ErrNoLoop) {
		return "", err
	}
	latest, err := p.LatestUse(ctx, name.PRLoop())
	if err != nil {
		return "", err
	}
	return freeFrom(ctx, p, name.PRLoop(), max(n, latest))
}

// endedOnOrigin returns the loop on origin's copy of the checked-out branch, or "" if that has none.
// One that has not ended is a hold, since a second loop would conflict with it.
func endedOnOrigin(ctx context.Context, p *load.Project) (record.LoopID, error) {
	pushed, err := p.Repo.FindBranch(p.Head.Name, gitstate.Origin)
	if errors.Is(err, gitstate.ErrNotFound) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	l, err := p.LoopOn(ctx, pushed, p.Base)
	if err != nil {
		return "", err
	}
	if l.Subject != verdict.OpenLoop {
		return "", nil
	}
	over, err := hasEnded(ctx, l)
	if err != nil {
		return "", err
	}
	if !over {
		return "", fault.Heldf("%s has the loop %s, and your branch lacks it; run git pull %s %s, "+
			"or begin anew with git pdca start NAME",
			pushed.Label(), l.ID.Short(), gitstate.OriginName, phrase.ShellWord(pushed.Name))
	}
	return l.ID, nil
}

// beginDrafted begins a loop on the checked-out branch, which has none.
func beginDrafted(ctx context.Context, p *load.Project, id record.LoopID) (*load.Loop, error) {
	current, err := p.Current(ctx)
	if err != nil {
		return nil, err
	}
	v, err := current.Load(ctx)
	if err != nil {
		return nil, err
	}
	work, err := drive.WorkOf(ctx, v)
	if err != nil {
		return nil, err
	}
	req := newloop.Request{ID: id, BriefName: "the drafted brief"}
	if req.Brief, err = work.Draft(); err != nil {
		return nil, err
	}
	files, _, err := req.Bundle(p.Base.Name)
	if err != nil {
		return nil, err
	}
	l, err := begin(ctx, p, id, files)
	if err != nil {
		return nil, err
	}
	p.Head = l.Branch
	p.Tell(load.Event{Text: fmt.Sprintf("began the loop %s, with a brief drafted from %s: %s/%s",
		id.Short(), phrase.Count(len(work.Messages), "commit"), l.Dir(), record.FileBriefText)})
	return l, nil
}
