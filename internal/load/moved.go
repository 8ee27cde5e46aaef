package load

import (
	"context"
	"fmt"
	"path"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Behind reports whether an open loop would be merged into a branch that has changed since the loop left it.
func (l *Loop) Behind() bool {
	if l.Pull != nil && !l.Pull.Open() {
		return false
	}
	return l.Subject == verdict.OpenLoop && l.MergeBase.Tree != l.Onto.Tip.Tree
}

// Merged returns a detached handle on what merging the loop would give. It is
// nil if the loop is not behind, or if there are conflicts, which it lists.
//
//	base---X---onto---M     M is the handle's head, and onto its merge base
//	    \            /
//	     A----------B       the loop
//
// No ref leads to M.
func (l *Loop) Merged(ctx context.Context) (_ *Loop, conflicts []string, err error) {
	if !l.Behind() {
		return nil, nil, nil
	}
	tip, conflicts, err := l.Repo.Combine(ctx, l.Onto.Tip, l.Branch.Tip)
	if err != nil {
		return nil, nil, fmt.Errorf("merge %s into %s: %w", describe(l.Branch), l.Onto.Label(), err)
	}
	if len(conflicts) > 0 {
		return nil, conflicts, nil
	}
	merged := l.Project.Handle(l.Subject, l.ID, gitstate.Branch{Name: l.Branch.Name, Tip: tip}, l.Onto, l.Onto.Tip)
	merged.Detached = true
	return merged, nil, nil
}

// WeighTarget holds a check's view if its loop conflicts with the branch that it
// would be merged into. If that has moved with no conflict, it adds the note.
func (v *View) WeighTarget(ctx context.Context, note string) error {
	l := v.Loop
	if !l.Behind() {
		return nil
	}
	overlaps, err := v.overlapsTarget()
	if err != nil {
		return err
	}
	moved := verdict.Moved{Onto: l.Onto.Label(), Elsewhere: l.Elsewhere()}
	if overlaps {
		if _, moved.Conflicts, err = l.Merged(ctx); err != nil {
			return err
		}
	}
	moved.Gated = len(v.Ran) > 0 && len(moved.Conflicts) == 0
	switch {
	case len(moved.Conflicts) > 0 && v.Status() != verdict.Pass:
		v.Notes = append(v.Notes, moved.Conflict())
	case len(moved.Conflicts) == 0 && note != "" && len(v.Snapshot.Gates) > 0:
		v.Notes = append(v.Notes, moved.Onto+" has moved; "+note)
	}
	v.Verdict = v.Against(moved)
	return nil
}

// overlapsTarget reports whether the target has changed a file that the branch
// changes, or taken away or replaced a directory above one. If not, the two
// cannot conflict, and a check need not have git write their merge.
func (v *View) overlapsTarget() (bool, error) {
	l := v.Loop
	seen := map[string]bool{".": true}
	for _, f := range v.Snapshot.Diff {
		for file := f.Path; !seen[file]; file = path.Dir(file) {
			seen[file] = true
			was, err := l.Repo.Lookup(l.MergeBase.Tree, file)
			if err != nil {
				return false, err
			}
			now, err := l.Repo.Lookup(l.Onto.Tip.Tree, file)
			if err != nil {
				return false, err
			}
			isSharedDir := file != f.Path && now.IsTree()
			if now != was && !isSharedDir {
				return true, nil
			}
		}
	}
	return false, nil
}
