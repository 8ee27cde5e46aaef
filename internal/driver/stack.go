package driver

import (
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/machine"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// unstack picks the branch's own loop among several: the one that sits on all
// the others. Its change is measured from the commit that it was started on.
func (l *Loop) unstack(ids []record.LoopID) error {
	below := map[record.LoopID]bool{}
	for _, id := range ids {
		brief, err := l.briefAt(l.Branch.Tip.Tree, id)
		if err != nil {
			return err
		}
		for _, lower := range machine.Prerequisites(brief) {
			below[lower] = true
		}
	}
	tops := slices.DeleteFunc(slices.Clone(ids), func(id record.LoopID) bool { return below[id] })
	if len(tops) != 1 {
		return fault.Heldf("%s adds more than one loop: %s; give each its own branch, or name the lower in the upper's %q",
			describe(l.Branch), machine.List(ids), record.FieldStacksOn)
	}
	l.ID = tops[0]
	l.Under = slices.DeleteFunc(ids, func(id record.LoopID) bool { return id == l.ID })
	for c := l.Branch.Tip; len(c.Parents) > 0; {
		var err error
		if c, err = l.Repo.Commit(c.Parents[0]); err != nil {
			return err
		}
		if has, err := l.Has(c.Tree, l.ID); err != nil || !has {
			l.MergeBase = c
			return err
		}
	}
	return nil
}

// findTarget follows a stack to its bottom: when Onto carries an unlanded
// prerequisite that is bound for the brief's target, so is this loop.
func (l *Loop) findTarget() error {
	if l.Onto.Name == l.Default.Name {
		return nil
	}
	brief, err := l.briefAt(l.Branch.Tip.Tree, l.ID)
	if err != nil || brief == nil || brief.Branch == "" || brief.Branch == l.Onto.Name {
		return err
	}
	target, err := l.Project.Branch(brief.Branch)
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil // The machine holds it for naming another target.
	} else if err != nil {
		return err
	}
	for _, id := range machine.Prerequisites(brief) {
		lower, err := l.briefAt(l.Onto.Tip.Tree, id)
		if err != nil {
			return err
		}
		if lower != nil && lower.Branch == brief.Branch {
			l.Target = target
			l.Landed, err = l.Has(target.Tip.Tree, l.ID)
			return err
		}
	}
	return nil
}

// briefAt returns a loop's brief in a tree, or nil if it has none that reads.
func (p *Project) briefAt(tree record.ObjectID, id record.LoopID) (*record.Brief, error) {
	entry, err := p.Repo.Lookup(tree, id.Dir(p.Root())+"/"+record.FileBriefText)
	if err != nil || entry.Mode != record.ModeFile {
		return nil, err
	}
	data, err := p.Repo.Blob(entry.ID, record.MaxBriefSize)
	if err != nil {
		return nil, err
	}
	brief, _ := intake.Brief(data, entry.ID) // That loop's own status says why not.
	return brief, nil
}
