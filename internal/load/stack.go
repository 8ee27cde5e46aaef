package load

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// unstack picks the branch's own loop among those that it adds: the one that
// sits on all the others. Its change is measured from its footing.
// landed are those that the target has from other commits.
//
//	main---A1---A2              loop a
//	              \
//	               B1---B2      loop b, which stacks on a
//
// On B2 the branch adds a and b. Its own loop is b, measured from A2.
func (l *Loop) unstack(ctx context.Context, own, landed []record.LoopID) error {
	below, rivals, err := relations(l, own)
	if err != nil {
		return err
	}
	tops := slices.DeleteFunc(slices.Clone(own), func(id record.LoopID) bool { return below[id] && len(own) > 1 })
	// Of loops that conflict, the upper is the one that was started last.
	newest, start, err := startedLast(l, tops)
	if err != nil {
		return err
	}
	unrelated := func(id record.LoopID) bool { return id != newest[0] && !rivals[id] }
	if len(newest) != 1 || slices.ContainsFunc(tops, unrelated) {
		if l.Branch.Name == l.Onto.Name {
			return fault.Heldf("%s has %s, which are not on %s yet; push it first",
				l.Branch.Name, phrase.List(record.ShortNames(own)), l.Onto.Label())
		}
		return fault.Heldf(
			"%s adds more than one loop: %s; give each its own branch, or name the lower in the upper's %q",
			describe(l.Branch), phrase.List(record.ShortNames(own)), record.FieldStacksOn)
	}
	l.Subject, l.ID = verdict.OpenLoop, newest[0]
	l.Under = slices.DeleteFunc(own, func(id record.LoopID) bool { return id == l.ID })
	if l.MergeBase, err = footing(ctx, l, start, slices.Concat(l.Under, landed)); err != nil {
		return fmt.Errorf("find what %s is built on: %w", l.ID.Short(), err)
	}
	restack := l.Project.Program + " flow " + l.ID.Short()
	if len(l.Problems) > 0 {
		l.Problems[0], l.remedy = l.Problems[0]+", or restack it with "+restack, restack
	} else if len(landed) > 0 {
		const format = "it sits on a copy of %s, which has landed; restack it with %s"
		l.Problems, l.remedy = []string{fmt.Sprintf(format, phrase.List(record.ShortNames(landed)), restack)}, restack
	}
	return nil
}

// relations reads the loops' briefs for those that another sits on, and those that conflict with another.
func relations(l *Loop, ids []record.LoopID) (below, rivals map[record.LoopID]bool, err error) {
	below, rivals = map[record.LoopID]bool{}, map[record.LoopID]bool{}
	for _, id := range ids {
		brief, err := briefAt(l.Project, l.Branch.Tip.Tree, id)
		if err != nil {
			return nil, nil, err
		}
		if brief == nil {
			continue
		}
		for _, lower := range verdict.Prerequisites(brief) {
			below[lower] = true
		}
		for _, other := range brief.ConflictsWith {
			if other != id && slices.Contains(ids, other) {
				rivals[id], rivals[other] = true, true
			}
		}
	}
	return below, rivals, nil
}

// startedLast returns the newest commit on the branch's first-parent line that
// lacks any of the loops, and those that it lacks.
//
//	main---A1---A2---B1---B2     A1 starts a and B1 starts b: it returns b, and A2
func startedLast(l *Loop, ids []record.LoopID) (lacking []record.LoopID, c gitstate.Commit, err error) {
	for c = l.Branch.Tip; len(lacking) == 0 && len(ids) > 0 && len(c.Parents) > 0; {
		if c, err = l.Repo.Commit(c.Parents[0]); err != nil {
			return nil, c, err
		}
		for _, id := range ids {
			has, err := l.Project.Has(c.Tree, id)
			if err != nil {
				return nil, c, err
			}
			if !has {
				lacking = append(lacking, id)
			}
		}
	}
	return lacking, c, nil
}

// findTarget follows a stack to its bottom: when Onto carries an unlanded
// prerequisite that is bound for the brief's target, so is this loop.
//
//	target---A1---A2            Onto, with the prerequisite
//	                \
//	                 B1---B2    this loop, which lands on target too
func (l *Loop) findTarget() error {
	if l.Onto.Name == l.Project.Default.Name {
		return nil
	}
	brief, err := briefAt(l.Project, l.Branch.Tip.Tree, l.ID)
	if err != nil {
		return err
	}
	if brief == nil || brief.Branch == "" || brief.Branch == l.Onto.Name {
		return nil
	}
	target, err := l.Project.Branch(brief.Branch)
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil // The verdict holds it for naming another target.
	}
	if err != nil {
		return err
	}
	for _, id := range verdict.Prerequisites(brief) {
		lower, err := briefAt(l.Project, l.Onto.Tip.Tree, id)
		if err != nil {
			return err
		}
		if lower != nil && lower.Branch == brief.Branch {
			l.Target = target
			landed, err := l.Project.Has(target.Tip.Tree, l.ID)
			if landed {
				l.Subject = verdict.LandedLoop
			}
			return err
		}
	}
	return nil
}

// briefAt returns a loop's brief in a tree, or nil if it has none that reads.
func briefAt(p *Project, tree record.ObjectID, id record.LoopID) (*record.Brief, error) {
	entry, err := p.Repo.Lookup(tree, id.Dir(p.Root())+"/"+record.FileBriefText)
	if err != nil {
		return nil, err
	}
	if entry.Mode != record.ModeFile {
		return nil, nil
	}
	data, err := p.Repo.Blob(entry.ID, record.MaxBriefSize)
	if err != nil {
		return nil, err
	}
	brief, _ := intake.Brief(data, entry.ID) // That loop's own status says why not.
	return brief, nil
}
