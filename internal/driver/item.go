package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// itemRole is what a handle on a work item knows of its branch.
type itemRole struct {
	// visiting is set unless the branch holds only the item's files, and so is the item's own.
	visiting bool
	// host is the PR loop that the branch belongs to, if any.
	host record.LoopID
	// listed makes Check give the item's own verdict, not the branch's.
	listed bool
	// outlines is shared by the items of a listing, and nil for any other.
	outlines *outlineCache
	// combined marks the scratch commit that joins the item's PR loops, which is loaded as plain code.
	combined bool
	// asked is set once Attested is GitHub's own word, and notes say which words decide nothing.
	asked bool
	notes []string
	// pull is the number of the branch's pull request, once hub has named it.
	hub  forge.Forge
	pull int
	// checking keeps the ledger's word from approving anything.
	checking bool
}

// itemsHub is the GitHub that all of a project's items ask, or nil.
type itemsHub struct {
	once sync.Once
	hub  forge.Forge
	err  error
}

// IsItem reports whether the handle is on a work item.
func (l *Loop) IsItem() bool { return l.ID != "" && l.ID.IsItem() && !l.item.combined }

// typedName is the id as a person types it: in full where the short form would name a work item.
func (l *Loop) typedName() string {
	// On a failure the full id is right too.
	if taken, err := l.Has(l.Base.Tip.Tree, l.ID.Item()); taken || err != nil {
		return string(l.ID)
	}
	return l.ID.Short()
}

// itemBranch is the branch that `start` makes for a work item's documents.
func itemBranch(id record.LoopID) string { return string(id) + "-spec" }

// isItemFile reports whether a path is one of the handle's documents, or its evidence.
func (l *Loop) isItemFile(file string) bool {
	name, ok := strings.CutPrefix(file, l.Dir()+"/")
	return ok && l.IsItem() && record.IsItemFile(name)
}

// adoptItem makes a branch with no PR loop a work item's own, if it changes
// nothing but that item's documents and records.
func (l *Loop) adoptItem() error {
	diff, err := l.Repo.DiffIn(l.MergeBase.Tree, l.Branch.Tip.Tree, l.Root())
	if err != nil || len(diff) == 0 {
		return err
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(diff[0].Path, l.Root()+"/"), "/")
	item := *l
	item.ID = record.LoopID(name)
	if has, err := l.Has(l.Branch.Tip.Tree, item.ID); err != nil || !has || !record.IsName(name) {
		return err
	}
	if diff, err = l.Repo.Diff(l.MergeBase.Tree, l.Branch.Tip.Tree); err != nil || len(item.beyondItem(diff)) > 0 {
		return err
	}
	*l = item
	return l.auditItem()
}

// beyondItem lists the paths of a change that are not the item's own regular files.
func (l *Loop) beyondItem(diff record.Change) []string {
	return slices.DeleteFunc(diff.Without(l.scope()), func(f record.FileChange) bool {
		return l.isItemFile(f.Path) && (f.New == "" || f.NewMode == record.ModeFile)
	}).Paths()
}

// auditItem also answers for the decisions that the target already has.
func (l *Loop) auditItem() error {
	lost, err := l.lostSince(l.MergeBase.Tree, l.Dir()+"/"+record.DirDecisions)
	if lost != "" {
		l.problems = append(l.problems, fmt.Sprintf("the decision %s was deleted or edited; restore it with git checkout %s -- %[1]s", lost, l.MergeBase.ID.Short()))
	}
	return errors.Join(err, l.auditDecisions())
}

// visit returns the handle on a work item as the branch of on has it.
func (l *Loop) visit(id record.LoopID) (*Loop, error) {
	if l.ID == id {
		return l, nil
	}
	item := &Loop{Project: l.Project, ID: id, Branch: l.Branch, Onto: l.Onto, Target: l.Onto, MergeBase: l.MergeBase, commits: l.commits}
	if item.item.visiting = true; l.ID != "" && !l.IsItem() && !l.Landed {
		item.item.host = l.ID
	}
	return item, item.auditItem()
}

// itemOn returns a work item as the first of some branches that has it does, or nil.
func (p *Project) itemOn(ctx context.Context, id record.LoopID, branches ...gitstate.Branch) (*Loop, error) {
	if !id.IsItem() {
		return nil, nil
	}
	for _, b := range branches {
		if has, err := p.Has(b.Tip.Tree, id); err != nil {
			return nil, err
		} else if has {
			on, err := p.LoopOn(ctx, b, p.Base)
			if err != nil {
				return nil, err
			}
			return on.visit(id)
		}
	}
	return nil, nil
}

// findNamed is Find for an id as a person types it, which may be a work item's.
func (p *Project) findNamed(ctx context.Context, id record.LoopID) (*Loop, error) {
	if item, err := p.itemOn(ctx, id, p.Head, p.Base); item != nil || err != nil {
		return item, err
	}
	l, err := p.Find(ctx, id.PRLoop())
	if !errors.Is(err, ErrNoLoop) || !id.IsItem() {
		return l, err
	}
	if item, itemErr := p.findItem(ctx, id); !errors.Is(itemErr, ErrNoLoop) {
		return item, itemErr
	}
	return nil, err
}

// findItem returns a work item as the checkout has it, else the target, else another branch.
func (p *Project) findItem(ctx context.Context, id record.LoopID) (*Loop, error) {
	if l, err := p.itemOn(ctx, id, p.Head, p.Base); l != nil || err != nil {
		return l, err
	}
	branches, err := p.branchesWith(ctx, id)
	if err != nil {
		return nil, err
	}
	l, err := p.itemOn(ctx, id, ownFirst(branches)...)
	if l == nil && err == nil {
		err = fmt.Errorf("there is %w %s", ErrNoLoop, id)
	}
	return l, err
}

// ownFirst puts the branches that `start --item` made before any that carry a copy.
func ownFirst(branches []gitstate.Branch) []gitstate.Branch {
	own := func(b gitstate.Branch) bool { return strings.HasSuffix(b.Name, itemBranch("")) }
	others := slices.DeleteFunc(slices.Clone(branches), own)
	return append(slices.DeleteFunc(branches, func(b gitstate.Branch) bool { return !own(b) }), others...)
}

// judgeItemMerge gives the verdict on a work item's own branch. On any other,
// the item's own verdict stands, and says nothing for the branch's change.
func (l *Loop) judgeItemMerge(ctx context.Context, v *View) error {
	if !l.item.asked && slices.ContainsFunc(v.Snapshot.Attested, grants) {
		l.item.checking = true
		signed, err := l.Load(ctx)
		if err != nil {
			return err
		}
		*v = *signed
		v.Notes = append(v.Notes, "GitHub was not asked, so the approvals given there do not count")
	}
	switch {
	case l.item.listed && v.State == record.Discontinued:
		v.Status = verdict.Pass // Nothing is owed on it, and nothing is merged by a listing.
	case l.item.listed:
	case !l.item.visiting:
		if v.Verdict = verdict.Mergeable(v.Position, v.Snapshot); v.Status != verdict.Pass && v.Step.Command == "" {
			v.Step = verdict.Step{Actor: verdict.Human, Command: v.Snapshot.Command("check --recompute")}
		}
	case v.Status == verdict.Pass && (len(v.Snapshot.Diff) > 0 || l.Branch.Tip.ID != l.Head.Tip.ID):
		v.Verdict = verdict.Verdict{Status: verdict.Held, Reason: fmt.Sprintf("%s is complete, and gives no verdict on %s", l.ID, describe(l.Head))}
		v.Step = verdict.Step{Actor: verdict.Human, Command: l.program + " check"}
	}
	return nil
}

// itemWritable refuses to move a work item from inside one of its PR loops, or any other's.
func (l *Loop) itemWritable() error {
	if l.item.host == "" {
		return nil
	}
	return fault.Heldf("this branch belongs to %s, and a PR loop never moves a work item; run git switch %s first", l.item.host, l.Target.Name)
}
