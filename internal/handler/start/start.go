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
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Loop begins a loop on the current branch, or on a new one when that is the target or has the loop
// that this one sits on or follows. Starting it again changes nothing, until it has ended.
func Loop(ctx context.Context, p *load.Project, req newloop.Request) (*load.View, error) {
	if err := pointAtItem(ctx, p, &req); err != nil {
		return nil, err
	}
	current, err := currentFor(ctx, p, req)
	if err != nil {
		return nil, err
	}
	p = current.Project
	first := req.ID
	req.ID, err = FreeID(ctx, p, first)
	again := current.ID == req.ID && !current.Landed()
	if errors.Is(err, load.ErrUnfinished) {
		req, err = resume(ctx, p, req)
	}
	if err != nil && !again {
		return nil, err
	}
	files, brief, err := req.Bundle(p.Base.Name)
	if err != nil {
		return nil, err
	}
	if again {
		return restart(ctx, current, req, files)
	}
	if p, err = switchFor(ctx, current, first, req.ID, brief); err != nil {
		return nil, err
	}
	l, err := begin(ctx, p, req.ID, files)
	if err != nil {
		return nil, err
	}
	if req.ID != first {
		p.Tell(
			load.Event{
				Text: fmt.Sprintf("the name %s was used before, so this loop is %s", first.Short(), req.ID.Short()),
			},
		)
	}
	return l.Load(ctx)
}

// currentFor returns what is checked out, as it is seen from the target that the new brief names.
func currentFor(ctx context.Context, p *load.Project, req newloop.Request) (*load.Loop, error) {
	_, brief, err := req.Bundle(p.Base.Name)
	if err != nil {
		return nil, err
	}
	if p, err = p.ForTarget(brief); err != nil {
		return nil, err
	}
	return p.Current(ctx)
}

// switchFor checks out the branch that a new loop belongs on, which may be the current one, and
// returns the project as it then stands. first is the id that was asked for, and id the one that is free.
func switchFor(
	ctx context.Context, current *load.Loop, first, id record.LoopID, brief *record.Brief,
) (*load.Project, error) {
	p := current.Project
	branch, at, name := p.Head, p.Head.Tip, branchName(p, first, id)
	onLoop := current.Subject == verdict.OpenLoop || current.Landed()
	follows := id != first && current.ID.UseOf(first) > 0
	switch {
	case onLoop && branch.Name == p.Base.Name:
		return nil, fault.Heldf("%s has %s, which is not on %s yet; push it first",
			branch.Name, current.ID.Short(), p.Base.Label())
	case current.Landed() && !follows:
		return nil, fault.Heldf("this branch belongs to %s, which has landed; run git switch %s first",
			current.ID.Short(), p.Base.Name)
	case onLoop && !follows && !slices.Contains(verdict.Prerequisites(brief), current.ID):
		return nil, fault.Heldf(
			"this branch belongs to %s; run git switch %s first, or stack on it with --stacks-on %s",
			current.ID.Short(), p.Base.Name, current.ID.Short())
	case follows:
		at = p.Base.Tip // The loop that ended keeps its branch, and its change.
	case current.Subject == verdict.WorkItem, branch.Name == p.Default.Name && p.Base.Name != p.Default.Name:
		// What is checked out is no part of the change: a work item's documents, or another target.
		target, err := p.Repo.FindBranch(p.Base.Name, gitstate.Heads, gitstate.Origin)
		if err != nil {
			return nil, err
		}
		at = target.Tip
	case branch.Name == p.Base.Name:
		if err := admit(ctx, p, id, at); err != nil {
			return nil, err
		}
		found, err := findStrays(ctx, current)
		if err != nil {
			return nil, err
		}
		return leaveTarget(ctx, current, found, name)
	case current.ID == "" && branch.IsLocal():
		return claimStrays(ctx, current)
	}
	if err := admit(ctx, p, id, at); err != nil {
		return nil, err
	}
	_, err := newBranch(ctx, p, name, at)
	return p, err
}

// admit refuses records that could not be committed on top of a commit, so that no branch is made for them.
func admit(ctx context.Context, p *load.Project, id record.LoopID, at gitstate.Commit) error {
	attributes := load.Attributes{Repo: p.Repo, Root: p.Root(), Tree: at.Tree, CheckedOut: at.ID == p.Head.Tip.ID}
	return attributes.AdmitFirst(ctx, id)
}

// begin commits a new PR loop's first records on the branch that is checked out.
func begin(ctx context.Context, p *load.Project, id record.LoopID, files record.Files) (*load.Loop, error) {
	branch, err := drive.Begin(ctx, p.Handle(verdict.OpenLoop, id, p.Head, p.Base, p.Head.Tip), files)
	if err != nil {
		return nil, err
	}
	return p.LoopOn(ctx, branch, p.Base)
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

// restart gives a brief to a loop that has none, and never replaces one that somebody wrote.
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
		if s.Brief.Drafted() && req.Brief == nil {
			return writeOverDraft(ctx, t, req.Values)
		}
		hasBrief := !verdict.Blank(s.Brief) || s.BriefErr != nil // One that cannot be parsed counts too.
		if hasBrief && !s.Brief.Drafted() {
			return fault.Heldf("%s already has a brief; edit %s/%s and run %s",
				l.ID.Short(), l.Dir(), record.FileBriefText, s.Command("next"))
		}
		delete(files, record.FileGraphState)
		return t.Record(ctx, "take in the brief", files)
	})
}

// writeOverDraft puts a person's values in the place of drafted ones, and keeps the rest of the brief.
func writeOverDraft(ctx context.Context, t *drive.Txn, values []intake.Value) (err error) {
	text := render.Brief(t.View.Snapshot.Brief)
	for _, v := range values {
		if text, err = intake.Replace(text, v); err != nil {
			return err
		}
	}
	if err := drive.RecordBrief(ctx, t, "take in the brief", text); err != nil {
		return err
	}
	return drive.KeepDraftTrue(ctx, t)
}
