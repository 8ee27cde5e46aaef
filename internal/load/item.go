package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Visit says where a work item is seen from, when that is not a branch that holds only its own files.
type Visit struct {
	// Host is the PR loop that the branch belongs to, if any.
	Host record.LoopID
}

// ItemBranch is the branch that `start` makes for a work item's documents.
func ItemBranch(id record.LoopID) string { return string(id) + "-spec" }

// FindItem returns a work item as the checkout has it, else the target, else another branch.
func (p *Project) FindItem(ctx context.Context, id record.LoopID) (*Loop, error) {
	l, err := p.ItemOn(ctx, id, p.Head, p.Base)
	if err != nil {
		return nil, err
	}
	if l != nil {
		return l, nil
	}
	branches, err := branchesWith(ctx, p, id)
	if err != nil {
		return nil, err
	}
	l, err = p.ItemOn(ctx, id, ownFirst(branches)...)
	if err != nil {
		return nil, err
	}
	if l == nil {
		return nil, fmt.Errorf("there is %w %s", ErrNoLoop, id.Short())
	}
	return l, nil
}

// ItemOn returns a work item as it is on the first of the branches that has it, or nil.
func (p *Project) ItemOn(ctx context.Context, id record.LoopID, branches ...gitstate.Branch) (*Loop, error) {
	if !id.IsItem() {
		return nil, nil
	}
	for _, b := range branches {
		has, err := p.Has(b.Tip.Tree, id)
		if err != nil {
			return nil, err
		}
		if has {
			on, err := p.LoopOn(ctx, b, p.Base)
			if err != nil {
				return nil, err
			}
			return on.visit(id)
		}
	}
	return nil, nil
}

// adoptItem makes a branch with no PR loop a work item's own, if it changes
// nothing but that item's documents and records.
func (l *Loop) adoptItem() error {
	root := l.Project.Root()
	diff, err := l.Repo.Diff(l.MergeBase.Tree, l.Branch.Tip.Tree)
	if len(diff) == 0 {
		return err
	}
	item, err := history.ItemAt(l.Repo, l.Branch.Tip.Tree, root, diff[0].Path)
	if item.ID == "" {
		return err
	}
	for _, f := range diff.Without(record.ScopeOf(root, item.ID)) {
		name, inside := strings.CutPrefix(f.Path, item.ID.Dir(root)+"/")
		own := inside && record.IsItemFile(name) || item.Folder.Has(f.Path)
		if !own || f.New != "" && f.NewMode != record.ModeFile {
			return nil
		}
	}
	l.Subject, l.ID = verdict.WorkItem, item.ID
	return l.auditItem()
}

// isItemFile reports whether a path is a document, or evidence, of the work item in dir, or another tool's document.
func isItemFile(dir, file string) bool {
	name, ok := strings.CutPrefix(file, dir+"/")
	return ok && record.IsItemFile(name) || !record.FolderAround(file).IsOwn()
}

// auditItem is AuditDecisions for a work item, which must also keep the decisions that the target has.
func (l *Loop) auditItem() error {
	lost, err := lostSince(l, l.MergeBase.Tree, l.Dir()+"/"+record.DirDecisions)
	if lost != "" {
		l.Problems = append(l.Problems, describeLost(lost, l.MergeBase.ID))
	}
	return errors.Join(err, l.AuditDecisions())
}

// visit returns the handle on a work item as this handle's branch has it.
func (l *Loop) visit(id record.LoopID) (*Loop, error) {
	if l.ID == id {
		return l, nil
	}
	item := l.Project.Handle(verdict.WorkItem, id, l.Branch, l.Onto, l.MergeBase)
	item.Commits, item.Visit = l.Commits, &Visit{}
	if l.Subject == verdict.OpenLoop {
		item.Visit.Host = l.ID
	}
	return item, item.auditItem()
}

// ownFirst puts the branches that `start --item` made before any that carry a copy.
func ownFirst(branches []gitstate.Branch) []gitstate.Branch {
	own := func(b gitstate.Branch) bool { return strings.HasSuffix(b.Name, ItemBranch("")) }
	others := slices.DeleteFunc(slices.Clone(branches), own)
	return append(slices.DeleteFunc(branches, func(b gitstate.Branch) bool { return !own(b) }), others...)
}
