package load

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// baseChoice says who chose a project's Base.
type baseChoice int

const (
	// baseGiven is one that a person, a pull request or a run named.
	baseGiven baseChoice = iota
	// baseOpen is the default branch, for want of another. A loop's brief may name its own.
	baseOpen
	// baseOfBrief is one that a brief named.
	baseOfBrief
)

// LoopAt is LoopOn against the base. If nobody chose a base, it is against the target that the
// branch's own loop names, and so is the handle's Project. The policy stays the default branch's.
func (p *Project) LoopAt(ctx context.Context, branch gitstate.Branch) (*Loop, error) {
	l, err := p.LoopOn(ctx, branch, p.Base)
	return p.followBrief(ctx, branch, l, err)
}

// followBrief takes what came of reading a branch against the base, and reads it again if it is bound elsewhere.
// Against the wrong base, a branch also seems to add all that has landed on its target, which is an error.
//
//	o---o---o            main
//	     \
//	      a---b          release-1, where a and b have landed
//	           \
//	            c        against main this adds three loops, and against release-1 only c
func (p *Project) followBrief(ctx context.Context, branch gitstate.Branch, l *Loop, readErr error) (*Loop, error) {
	plain := readErr == nil && l.ID == "" && len(l.Commits) == 0
	if p.choice != baseOpen || plain || branch.Name == p.Default.Name {
		return l, readErr
	}
	ids, err := p.candidates(branch, l)
	if err != nil {
		return nil, errors.Join(readErr, err)
	}
	for _, id := range ids {
		there, err := p.forBrief(branch, id)
		if err != nil {
			return nil, err
		}
		if there == p {
			continue
		}
		own, err := there.LoopOn(ctx, branch, there.Base)
		if err != nil {
			return nil, err
		}
		// A target that holds the whole branch leaves nothing to judge, and must not make it pass.
		if own.ID == id {
			return own, nil
		}
	}
	return l, readErr
}

// candidates lists the loops that may be a branch's own. l is nil if the branch could not be read.
func (p *Project) candidates(branch gitstate.Branch, l *Loop) ([]record.LoopID, error) {
	if l != nil {
		return slices.DeleteFunc([]record.LoopID{l.ID}, func(id record.LoopID) bool { return id == "" }), nil
	}
	ids, _, err := p.UnlandedIn(p.Base.Tip.Tree, branch.Tip.Tree)
	return ids, err
}

// forBrief returns the project whose base is the target in a loop's brief, or p if that is no other branch.
func (p *Project) forBrief(branch gitstate.Branch, id record.LoopID) (*Project, error) {
	brief, err := briefAt(p, branch.Tip.Tree, id)
	if brief == nil || brief.Branch == branch.Name {
		return p, err
	}
	return p.ForTarget(brief)
}

// ForTarget returns the project whose base is a brief's target. It returns p
// if someone chose a base, or if the target is the default branch or is not there.
func (p *Project) ForTarget(brief *record.Brief) (*Project, error) {
	if p.choice != baseOpen || brief.Branch == "" || brief.Branch == p.Default.Name {
		return p, nil
	}
	// Origin's comes first, as for the default branch: it is the one that CI sees.
	target, err := p.Repo.FindBranch(brief.Branch, gitstate.Origin, gitstate.Heads)
	if errors.Is(err, gitstate.ErrNotFound) && p.Repo.Narrow() {
		return p, fault.Heldf("the brief's target is %s, which this clone does not fetch; run %s",
			brief.Branch, gitstate.HowToTrack(brief.Branch))
	}
	if errors.Is(err, gitstate.ErrNotFound) {
		return p, nil // The verdict holds it for naming another target.
	}
	if target.IsLocal() && !p.Default.IsLocal() && gitstate.IsUsualDefault(target.Name) {
		return p, nil // Origin has renamed its default branch, and this is what is left of the old one.
	}
	there := p.Fork()
	there.Base, there.choice = target, baseOfBrief
	return there, err
}

// named is findNamed, against the target that the loop's brief names if nobody chose a base.
func (p *Project) named(ctx context.Context, id record.LoopID) (*Loop, error) {
	l, err := findNamed(ctx, p, id)
	if errors.Is(err, ErrNoLoop) && p.Repo.Narrow() {
		return nil, fmt.Errorf("%w in this clone, which fetches only some branches; if origin has it, run %s",
			err, gitstate.HowToTrack(id.PRLoop().Branch()))
	}
	if p.choice != baseOpen || err == nil && l.Subject != verdict.OpenLoop {
		return l, err
	}
	var branches []gitstate.Branch
	if err == nil {
		branches = append(branches, l.Branch)
	} else if branches, _ = branchesWith(ctx, p, id.PRLoop()); len(branches) == 0 {
		return nil, err // What went wrong first says the most.
	}
	there, briefErr := p.forBrief(branches[0], id.PRLoop())
	ownBranchIsGone := err != nil || !l.CheckedOut() && l.Branch.Name != id.PRLoop().Branch()
	if there == p && briefErr == nil && ownBranchIsGone {
		// The loop may have landed on its target, and be found there alone.
		there, briefErr = p.forBrief(gitstate.Branch{Tip: branches[0].Tip}, id.PRLoop())
	}
	if briefErr != nil {
		return nil, briefErr
	}
	if there == p {
		return l, err
	}
	return there.Find(ctx, id.PRLoop())
}

// isCarried reports whether a loop that the branch adds has landed on another branch
// than this one's target. Its records then came along with a cherry-pick, and decide nothing here.
func (l *Loop) isCarried(id record.LoopID) (bool, error) {
	p := l.Project
	if l.Branch.Name == id.Branch() {
		return false, nil
	}
	if l.Onto.Name != p.Default.Name {
		landed, err := p.Has(p.Default.Tip.Tree, id)
		if err != nil {
			return false, err
		}
		if landed {
			return true, nil
		}
	}
	brief, err := briefAt(p, l.Branch.Tip.Tree, id)
	if brief == nil || slices.Contains([]string{"", l.Onto.Name, l.Branch.Name}, brief.Branch) {
		return false, err
	}
	home, err := p.Repo.FindBranch(brief.Branch, gitstate.Origin, gitstate.Heads)
	if errors.Is(err, gitstate.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return p.Has(home.Tip.Tree, id)
}

// Carried lists the landed loops whose records the branch has picked up from another branch.
func (l *Loop) Carried() ([]record.LoopID, error) {
	added, err := l.addedLoops()
	return added.carried, err
}

// withoutLandedElsewhere drops those of a branch's loops that the targets in their briefs have.
func (p *Project) withoutLandedElsewhere(b gitstate.Branch, ids []record.LoopID) (open []record.LoopID, _ error) {
	if p.choice != baseOpen {
		return ids, nil
	}
	for _, id := range ids {
		there, err := p.forBrief(gitstate.Branch{Tip: b.Tip}, id)
		if err != nil && fault.KindOf(err) != fault.Held { // Loading the loop says that its target is not fetched.
			return nil, err
		}
		landed, err := p.Has(there.Base.Tip.Tree, id)
		if err != nil {
			return nil, err
		}
		if !landed || there.Base.Name == id.Branch() {
			open = append(open, id)
		}
	}
	return open, nil
}

// OnTargetOf returns the project whose base is a loop's own target. It returns p if another base than the default
// branch was chosen, or if the loop or its target cannot be read, which whoever goes on with it reports.
func (p *Project) OnTargetOf(ctx context.Context, id record.LoopID) *Project {
	if p.Base.Name != p.Default.Name {
		return p
	}
	open := p.Fork()
	open.choice = baseOpen
	l, _ := open.named(ctx, id)
	if l == nil || l.Project == open {
		return p
	}
	return l.Project.Fork()
}
