// Package start begins a loop or a work item, on the branch that it belongs on.
package start

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Loop begins a loop on the current branch, or on a new one when that is the
// target or has the loop that this one sits on. Starting it again changes nothing.
func Loop(ctx context.Context, p *load.Project, req newloop.Request) (*load.View, error) {
	if err := pointAtItem(ctx, p, &req); err != nil {
		return nil, err
	}
	files, brief, err := req.Bundle(p.Base.Name)
	if err != nil {
		return nil, err
	}
	current, err := p.Current(ctx)
	if err != nil {
		return nil, err
	}
	if current.ID == req.ID && !current.Landed() {
		return restart(ctx, current, req, files)
	}
	if err = Unused(ctx, p, req.ID); errors.Is(err, load.ErrUnfinished) {
		if req, err = resume(ctx, p, req); err == nil {
			files, brief, err = req.Bundle(p.Base.Name)
		}
	}
	if err != nil {
		return nil, err
	}
	branch, err := branchFor(ctx, p, current, req.ID, brief)
	if err != nil {
		return nil, err
	}
	return begin(ctx, p, req.ID, branch, files)
}

// branchFor returns the branch that a new loop belongs on: the current one, or a new one that it switches to.
func branchFor(
	ctx context.Context,
	p *load.Project,
	current *load.Loop,
	id record.LoopID,
	brief *record.Brief,
) (none gitstate.Branch, _ error) {
	branch, at := p.Head, p.Head.Tip
	onLoop := current.Subject == verdict.OpenLoop || current.Landed()
	switch {
	case onLoop && branch.Name == p.Base.Name:
		return none, fault.Heldf("%s has %s, which is not on %s yet; push it first",
			branch.Name, current.ID, p.Base.Label())
	case onLoop && (current.Landed() || !slices.Contains(verdict.Prerequisites(brief), current.ID)):
		return none, fault.Heldf(
			"this branch belongs to %s; run git switch %s first, or stack on it with --stacks-on %s",
			current.ID, p.Base.Name, current.ID.Short())
	case current.Subject == verdict.WorkItem, branch.Name == p.Default.Name && p.Base.Name != p.Default.Name:
		// What is checked out is no part of the change: a work item's documents, or another target.
		target, err := p.Repo.FindBranch(p.Base.Name, gitstate.Heads, gitstate.Origin)
		if err != nil {
			return none, err
		}
		at = target.Tip
		fallthrough
	case current.ID != "", branch.Name == p.Base.Name, !branch.IsLocal():
		if n := len(current.Commits); n > 0 && branch.Name == p.Base.Name {
			p.Tell(
				load.Event{
					Text: fmt.Sprintf(
						"%s has %s that %s lacks; push before you sign off, unless that is part of this change",
						branch.Name, phrase.Count(n, "commit"), p.Base.Label()),
				},
			)
		}
		return newBranch(ctx, p, id.Branch(), at)
	}
	return branch, nil
}

// begin commits a new PR loop's first records on a local branch.
func begin(
	ctx context.Context,
	p *load.Project,
	id record.LoopID,
	branch gitstate.Branch,
	files record.Files,
) (*load.View, error) {
	branch, err := drive.Begin(ctx, p.Handle(verdict.OpenLoop, id, branch, p.Base, branch.Tip), files)
	if err != nil {
		return nil, err
	}
	l, err := p.LoopOn(ctx, branch, p.Base)
	if err != nil {
		return nil, err
	}
	return l.Load(ctx)
}

// Unused returns nil if no loop, landed or open, has the id.
func Unused(ctx context.Context, p *load.Project, id record.LoopID) error {
	l, err := p.Find(ctx, id)
	switch {
	case errors.Is(err, load.ErrNoLoop):
		return nil
	case err != nil:
		return err
	case l.Subject == verdict.ImportedLoop:
		return l.WhyTaken(ctx)
	case l.Landed():
		return fault.Heldf("%s has landed, and its id is spent; choose another", id)
	}
	return fault.Heldf("%s has already begun; run git switch %s", id, l.Branch.Name)
}

// newBranch makes a branch at a commit and switches to it.
func newBranch(ctx context.Context, p *load.Project, name string, at gitstate.Commit) (gitstate.Branch, error) {
	if _, err := p.Repo.FindBranch(name, gitstate.Heads); err == nil {
		return gitstate.Branch{}, fault.Heldf(
			"the branch %s exists; switch to it and start the loop there, or choose another name",
			name)
	}
	// Fail before the switch, not after it.
	if _, err := p.Repo.Identity(ctx); err != nil {
		return gitstate.Branch{}, err
	}
	branch, err := p.Repo.SwitchNew(ctx, name, at)
	if err == nil {
		p.Head = branch
	}
	return branch, err
}

// restart gives a brief to a loop that has none, and never replaces one.
func restart(ctx context.Context, l *load.Loop, req newloop.Request, files record.Files) (*load.View, error) {
	return drive.Run(ctx, l, func(t *drive.Txn) error {
		if err := drive.TakeInBrief(ctx, t); err != nil {
			return err
		}
		s := t.View.Snapshot
		givesNone := req.Brief == nil && len(req.Values) == 0
		if givesNone || gitstate.BlobID(files[record.FileBriefText]) == s.Binding.Brief {
			return nil
		}
		hasBrief := !verdict.Blank(s.Brief) || s.BriefErr != nil // One that cannot be parsed counts too.
		if hasBrief {
			return fault.Heldf("%s already has a brief; edit %s/%s and run %s",
				l.ID, l.Dir(), record.FileBriefText, s.Command("next"))
		}
		delete(files, record.FileGraphState)
		return t.Record(ctx, "take in the brief", files)
	})
}
