package load

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// ErrNoLoop means that a name, or the current branch, has no loop.
var ErrNoLoop = errors.New("no loop")

// Loop finds a loop by its name or its branch's, or the current branch's when name is empty.
func (p *Project) Loop(ctx context.Context, name string) (*Loop, error) {
	if name == "" {
		l, err := p.Current(ctx)
		if err != nil {
			return nil, err
		}
		if l.ID == "" {
			begin := "git pdca start NAME"
			if len(l.Commits) > 0 {
				begin = "git pdca next"
			}
			return nil, fault.Usagef("this branch has %w; begin one with %s, or name one from git pdca status",
				ErrNoLoop, begin)
		}
		return l, nil
	}
	l, err := findTyped(ctx, p, name)
	if fault.KindOf(err) != fault.Usage {
		return l, err
	}
	// The loop of feature/login is feature-login, and people know the branch's name better.
	branch, branchErr := p.Repo.FindBranch(name, gitstate.Heads, gitstate.Origin)
	if branchErr != nil {
		return nil, err
	}
	if branch, branchErr = p.Latest(ctx, branch); branchErr != nil {
		return nil, branchErr
	}
	l, branchErr = p.LoopAt(ctx, branch)
	if branchErr != nil {
		return nil, errors.Join(err, branchErr)
	}
	if l.Subject != verdict.OpenLoop {
		return nil, err
	}
	return l, nil
}

// findTyped finds a loop by its own name. If there is none, the error suggests the nearest.
func findTyped(ctx context.Context, p *Project, name string) (*Loop, error) {
	id, err := record.ParseTypedID(name)
	if err != nil {
		return nil, fault.Usagef("%w", err)
	}
	l, err := p.named(ctx, id)
	if !errors.Is(err, ErrNoLoop) {
		return l, err
	}
	reported, ledgerErr := p.Reported(id.PRLoop())
	if ledgerErr != nil {
		return nil, ledgerErr
	}
	if reported != nil {
		return reported, nil
	}
	names, listErr := p.Names(ctx)
	return nil, errors.Join(fault.Usagef("%w%s", err, suggest.Hint(name, names)), listErr)
}

// findNamed is Find for an id as a person types it, which may be a work item's.
func findNamed(ctx context.Context, p *Project, id record.LoopID) (*Loop, error) {
	item, err := p.ItemOn(ctx, id, p.Head, p.Base)
	if err != nil {
		return nil, err
	}
	if item != nil {
		return item, nil
	}
	l, err := findLatest(ctx, p, id)
	if !errors.Is(err, ErrNoLoop) || !id.IsItem() {
		return l, err
	}
	if item, itemErr := p.FindItem(ctx, id); !errors.Is(itemErr, ErrNoLoop) {
		return item, itemErr
	}
	return nil, err
}

// Current returns the handle on what is checked out, which may have no loop.
// A branch that was merged whole still answers for the loop it was made for.
func (p *Project) Current(ctx context.Context) (*Loop, error) {
	l, err := p.LoopAt(ctx, p.Head)
	if err != nil {
		return nil, err
	}
	mergedWhole := l.Subject == verdict.NoLoop && len(l.Commits) == 0 && p.Head.Name != p.Base.Name
	if !mergedWhole || p.Head.Name == "" {
		return l, nil
	}
	first := record.NameFor(p.Head.Name).PRLoop()
	n, err := latestIn(p, first, p.Head.Tip.Tree)
	if err != nil {
		return nil, err
	}
	id := first.Use(n)
	landed, err := p.Has(p.Head.Tip.Tree, id)
	if err != nil {
		return nil, err
	}
	if landed {
		l.Subject, l.ID = verdict.LandedLoop, id
	}
	return l, nil
}

// Find returns a loop wherever it is: landed, checked out, on another branch or imported.
func (p *Project) Find(ctx context.Context, id record.LoopID) (*Loop, error) {
	if id.IsItem() {
		return p.FindItem(ctx, id)
	}
	landed, err := p.Has(p.Base.Tip.Tree, id)
	if err != nil {
		return nil, err
	}
	if landed {
		return p.LandedLoop(id), nil
	}
	l, err := findOnBranches(ctx, p, id)
	if err != nil {
		return nil, err
	}
	if l != nil {
		return l, nil
	}
	l, err = p.Reported(id)
	if err != nil {
		return nil, err
	}
	if l != nil && l.Landed() {
		return l, nil
	}
	return p.FindImported(id)
}

// findOnBranches returns a PR loop from the checkout, else from the branch of
// its own name, else from any other branch. It returns nil if none has it.
func findOnBranches(ctx context.Context, p *Project, id record.LoopID) (*Loop, error) {
	l, err := firstWith(ctx, p, id, p.Head)
	if err != nil {
		return nil, err
	}
	if l != nil {
		return l, nil
	}
	usual, err := p.Repo.FindBranch(id.Branch(), gitstate.Heads, gitstate.Origin)
	if err == nil {
		if usual, err = p.Latest(ctx, usual); err != nil {
			return nil, err
		}
		l, err = firstWith(ctx, p, id, usual)
		if err != nil {
			return nil, err
		}
	} else if !errors.Is(err, gitstate.ErrNotFound) {
		return nil, err
	}
	if l != nil {
		return l, nil
	}
	branches, err := branchesWith(ctx, p, id)
	if err != nil {
		return nil, err
	}
	return firstWith(ctx, p, id, branches...)
}

// firstWith returns the handle on the first of the branches whose own loop is id, or nil.
func firstWith(ctx context.Context, p *Project, id record.LoopID, branches ...gitstate.Branch) (*Loop, error) {
	for _, b := range branches {
		has, err := p.Has(b.Tip.Tree, id)
		if err != nil {
			return nil, err
		}
		if !has {
			continue
		}
		l, err := p.LoopOn(ctx, b, p.Base)
		if err != nil {
			return nil, err
		}
		if l.ID == id {
			return l, nil
		}
		// The target has all of the branch's commits and not the loop, so it was reverted there.
		if len(l.Commits) == 0 {
			return p.LandedLoop(id), nil
		}
	}
	return nil, nil
}

// LandedLoop returns the handle on a loop that the target is known to have.
func (p *Project) LandedLoop(id record.LoopID) *Loop {
	return p.Handle(verdict.LandedLoop, id, p.Base, p.Base, p.Base.Tip)
}

// Reported returns a loop as the ledger alone knows it, or nil. One that was
// merged has landed. Any other can be read, and never passes.
func (p *Project) Reported(id record.LoopID) (*Loop, error) {
	report, err := p.Standing(id)
	if report == nil {
		return nil, err
	}
	l := p.LandedLoop(id)
	if report.Event != record.EventMerged {
		l.Subject, l.Branch = verdict.ReportedLoop, gitstate.Branch{Name: report.Branch}
	}
	return l, nil
}
