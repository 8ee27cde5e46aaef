package present

import (
	"context"
	"maps"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// addChange gives a sheet its files, and what has changed since a person's last decision.
// If the clone does not have the code, as of an imported loop, a note says so.
func addChange(ctx context.Context, v *load.View, s *sheet.Sheet, person string) error {
	s.Files = []sheet.File{}
	base, change, err := ownChange(ctx, v)
	if err != nil && fault.KindOf(err) == fault.Held {
		s.Notes = append(s.Notes, "no code is shown: "+err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	contents, err := readContents(ctx, v.Loop.Repo, change)
	if err != nil {
		return err
	}
	files := diff.Compare(change, contents)
	g := guideTo(v)
	if g.folds, err = folds(v.Loop.Repo, base, files, contents); err != nil {
		return err
	}
	// The attributes fold records, but a file of that name that is part of the change is there to be read.
	maps.DeleteFunc(g.folds, func(file, _ string) bool { return record.IsAnyRecord(v.Loop.Project.Root(), file) })
	g.marks = marks(files, s.Findings, v.Snapshot.Current().Gates.Rows)
	s.Files = g.arrange(files)
	return addEarlier(ctx, v, s, person, g)
}

// ownChange returns a loop's change and the tree that it is made to. For an open loop it stores no tree.
func ownChange(ctx context.Context, v *load.View) (base record.ObjectID, _ record.Change, _ error) {
	if v.Snapshot.Subject == verdict.OpenLoop {
		return v.Loop.MergeBase.Tree, v.Snapshot.Change, nil
	}
	sides, err := v.Sides(ctx)
	return sides.From, sides.Change, err
}

func guideTo(v *load.View) guide {
	s := v.Snapshot
	return guide{
		findings: v.Findings(),
		judges:   verdict.JudgeFiles(s),
		rules:    s.Config.Approval.Rules,
		isTest:   func(file string) bool { return gates.IsTest(s.Config.Gates.Checks, file) },
	}
}
