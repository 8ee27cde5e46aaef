package load

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Sides are two trees to compare. Both are stored, so git can read them, and no ref leads to them.
type Sides struct {
	From, To record.ObjectID
	// Change is their difference.
	Change record.Change
}

// Sides returns the change alone: what it is built on, and that with the change and none of its records.
// Of a stacked loop it is the loop's own part, of a landed one what really landed, and of a work
// item its documents and evidence, whole. The error is a hold if this clone lacks the change.
func (v *View) Sides(ctx context.Context) (Sides, error) {
	if v.Snapshot.Subject == verdict.WorkItem {
		return v.itemSides(ctx, nil)
	}
	c, err := v.ownChange(ctx)
	if err != nil {
		return Sides{}, err
	}
	return v.Loop.sidesOf(ctx, c)
}

// Sides is View.Sides. On a branch it reads no record, so it works even where the loop cannot be loaded.
func (l *Loop) Sides(ctx context.Context) (Sides, error) {
	if l.Subject != verdict.NoLoop && l.Subject != verdict.OpenLoop {
		v, err := l.Load(ctx)
		if err != nil {
			return Sides{}, err
		}
		return v.Sides(ctx)
	}
	files, err := l.Repo.Diff(l.MergeBase.Tree, l.Branch.Tip.Tree)
	if err != nil {
		return Sides{}, err
	}
	return l.sidesOf(ctx, ownChange{l.MergeBase, l.Branch.Tip, files.Without(l.Scope())})
}

func (l *Loop) sidesOf(ctx context.Context, c ownChange) (Sides, error) {
	to, err := l.treeWith(ctx, c.base.Tree, c.files)
	return Sides{From: c.base.Tree, To: to, Change: c.files}, err
}

// ownChange is a change without its records, and the commits that it lies between.
type ownChange struct {
	base, head gitstate.Commit
	files      record.Change
}

func (v *View) ownChange(ctx context.Context) (ownChange, error) {
	l := v.Loop
	switch {
	case l.Subject == verdict.NoLoop || l.Subject == verdict.OpenLoop:
		return ownChange{l.MergeBase, l.Branch.Tip, v.Snapshot.Change}, nil
	case l.Subject == verdict.ReportedLoop:
		return ownChange{}, fault.Heldf("this clone lacks the branch of %s; fetch it first", l.ID.Short())
	case v.Snapshot.Bundle.Imported != nil:
		return ownChange{}, fault.Heldf("%s was imported, and its records do not have its code", l.ID.Short())
	}
	landing, err := l.findLanding(ctx)
	if err != nil {
		return ownChange{}, err
	}
	if landing == nil || landing.Base == "" {
		const format = "this clone's %s does not show how %s landed; run git fetch, with --unshallow if it is shallow"
		return ownChange{}, fault.Heldf(format, l.Target.Label(), l.ID.Short())
	}
	commits, err := l.Repo.Commits([]record.ObjectID{landing.Base, landing.Head})
	if err != nil {
		return ownChange{}, fmt.Errorf("read the landing of %s: %w", l.ID.Short(), err)
	}
	files, err := l.Repo.Diff(commits[0].Tree, commits[1].Tree)
	return ownChange{commits[0], commits[1], files.Without(l.Scope())}, err
}

// treeWith stores a tree with a change made to it.
func (l *Loop) treeWith(ctx context.Context, tree record.ObjectID, change record.Change) (record.ObjectID, error) {
	var edit gitstate.Edit
	edit.Apply(change)
	return l.writeTree(ctx, tree, &edit)
}

// writeTree stores a tree with an edit.
func (l *Loop) writeTree(ctx context.Context, tree record.ObjectID, edit *gitstate.Edit) (record.ObjectID, error) {
	if edit.IsEmpty() {
		return tree, nil
	}
	id, err := l.Repo.WriteTree(ctx, tree, edit)
	if err != nil {
		return "", fmt.Errorf("store a tree to compare: %w", err)
	}
	return id, nil
}

// itemSides compares earlier files of a work item, named within its directory, with its documents and evidence.
func (v *View) itemSides(ctx context.Context, earlier record.Change) (sides Sides, err error) {
	item := v.Snapshot.Item
	now := slices.Clone(item.Evidence)
	for name, doc := range item.Documents {
		now = append(now, record.FileChange{Path: name, NewMode: record.ModeFile, New: doc.Blob})
	}
	inDir := func(files record.Change) record.Change {
		files = slices.Clone(files)
		for i := range files {
			files[i].Path = v.Snapshot.PathOf(files[i].Path)
		}
		slices.SortFunc(files, func(a, b record.FileChange) int { return strings.Compare(a.Path, b.Path) })
		return files
	}
	if sides.From, err = v.Loop.treeWith(ctx, gitstate.EmptyTree, inDir(earlier)); err != nil {
		return sides, err
	}
	if sides.To, err = v.Loop.treeWith(ctx, gitstate.EmptyTree, inDir(now)); err != nil {
		return sides, err
	}
	sides.Change, err = v.Loop.Repo.Diff(sides.From, sides.To)
	return sides, err
}
