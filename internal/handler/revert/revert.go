// Package revert undoes a landed loop with a loop of its own, and tells whether one has been undone.
package revert

import (
	"cmp"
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
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/survey"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// revertOf is the id of the loop that undoes another.
func revertOf(id record.LoopID) record.LoopID { return record.LoopID("revert-" + id.Branch()).PRLoop() }

// Begin begins the loop whose change undoes a landed loop's, or finds it if it
// has begun. It also returns the loops that depend on the landed one.
func Begin(ctx context.Context, l *load.Loop, reason string) (*load.View, []record.LoopID, error) {
	landed, err := l.Load(ctx)
	if err != nil {
		return nil, nil, err
	}
	dependents, err := allAbove(ctx, l.Project, l.ID)
	if err != nil {
		return nil, nil, err
	}
	revert, err := plant(ctx, landed, reason, dependents)
	if err != nil {
		return nil, nil, err
	}
	v, err := revert.Load(ctx)
	return v, dependents, err
}

func plant(ctx context.Context, v *load.View, reason string, dependents []record.LoopID) (*load.Loop, error) {
	l, id, named := v.Loop, revertOf(v.Loop.ID), ""
	if len(dependents) > 0 {
		named = " These depend on it: " + phrase.List(dependents) + "."
	}
	if !l.Landed() {
		return nil, fault.Heldf("%s has not landed, so there is nothing to undo; to end it, run %s", l.ID, v.Snapshot.Command("signoff --discontinue --reason WHY"))
	}
	if _, err := record.ParseLoopID(string(id)); err != nil {
		return nil, fault.Usagef("%w", err)
	}
	if len(v.Snapshot.Change) == 0 {
		return nil, fault.Heldf("%s recorded no change; revert its commits in a loop of your own", l.ID)
	}
	if begun, err := l.Project.Find(ctx, id); !errors.Is(err, load.ErrNoLoop) {
		if err == nil && begun.Landed() {
			return nil, fault.Heldf("%s was already reverted, by %s", l.ID, id)
		}
		return begun, err
	}
	layer, tree, err := undone(ctx, v)
	if conflict, ok := errors.AsType[*gitstate.ConflictError](err); ok {
		return nil, fault.Heldf("later work has changed the same lines of %s; revert that first, or undo %s by hand in a loop of your own.%s", phrase.List(conflict.Files), l.ID, named)
	} else if err != nil {
		return nil, err
	} else if tree == l.Target.Tip.Tree {
		return nil, fault.Heldf("%s no longer has the change of %s", l.Target.Name, l.ID)
	}
	req := newloop.Request{ID: id, Brief: []byte("# Revert " + l.ID.Short() + "\n"), BriefName: record.FileBriefText, Files: record.Files{}, Values: []intake.Value{
		{Field: record.FieldDefect, Text: cmp.Or(reason, fmt.Sprintf("The change of %s must be undone.", l.ID))},
		{Field: record.FieldSuccess, Text: fmt.Sprintf("%s no longer has the change of %s, and the gates pass.", l.Target.Name, l.ID)},
		{Field: record.FieldScope, Text: fmt.Sprintf("Only undoing that change. Its records stay in %s.%s", l.Dir(), named)},
	}}
	if err := req.Files.Put(record.FileLineage, &record.Lineage{Reverts: l.ID}); err != nil {
		return nil, err
	}
	files, _, err := req.Bundle(l.Target.Name)
	if err != nil {
		return nil, err
	}
	return drive.CreateBranch(ctx, l.Project, id, l.Target.Tip, files, drive.FirstChange{Layer: layer, Message: fmt.Sprintf("Revert %s\n\n%s\n", l.ID.Short(), req.Values[0].Text)})
}

// undone returns the reverse of a landed loop's change, and the target's tree with that applied.
func undone(ctx context.Context, v *load.View) (layer gitstate.Layer, tree record.ObjectID, err error) {
	var with, without gitstate.Edit
	l := v.Loop
	for _, f := range v.Snapshot.Change {
		if !record.IsAnyRecord(l.Project.Root(), f.Path) {
			with.Set(f.Path, gitstate.Entry{Mode: f.NewMode, ID: f.New})
			without.Set(f.Path, gitstate.Entry{Mode: f.OldMode, ID: f.Old})
		}
	}
	if layer.From, err = l.Repo.WriteTree(ctx, "", &with); err != nil {
		return layer, "", err
	}
	if layer.To, err = l.Repo.WriteTree(ctx, "", &without); err != nil {
		return layer, "", err
	}
	tree, err = l.Repo.Overlay(ctx, l.Target.Tip, layer)
	return layer, tree, err
}

// Lost reports whether the target has lost a landed loop's change. That its
// records and its commits are there proves nothing.
func Lost(ctx context.Context, v *load.View) (bool, error) {
	l, mergeable := v.Loop, true
	for _, f := range v.Snapshot.Change {
		now, err := l.Repo.Lookup(l.Target.Tip.Tree, f.Path)
		if err != nil || now == (gitstate.Entry{Mode: f.NewMode, ID: f.New}) {
			return false, err
		}
		// A squash onto other lines of a file leaves a clone without the recorded blob.
		if mergeable && f.New != "" && now.ID != f.Old {
			_, unreadable := l.Repo.Blob(f.New, 0)
			mergeable = unreadable == nil
		}
	}
	if landed, err := l.Project.Has(l.Target.Tip.Tree, revertOf(l.ID)); err != nil {
		return false, err
	} else if landed {
		found, err := l.Project.Find(ctx, revertOf(l.ID))
		if err != nil {
			return false, err
		}
		revert, err := found.Load(ctx)
		if err != nil {
			return false, err
		}
		restored, err := Lost(ctx, revert)
		return !restored, err
	}
	if len(v.Snapshot.Change) == 0 || !mergeable {
		return false, nil
	}
	_, tree, err := undone(ctx, v)
	if _, conflict := errors.AsType[*gitstate.ConflictError](err); conflict {
		return false, nil
	}
	return tree == l.Target.Tip.Tree, err
}

// allAbove lists the loops, landed or open, that depend on one, directly or not.
func allAbove(ctx context.Context, p *load.Project, id record.LoopID) ([]record.LoopID, error) {
	type dependent struct {
		ID    record.LoopID
		Needs []record.LoopID
	}
	describe := func(v *load.View, _ record.Files) dependent {
		if v.State() == record.Discontinued {
			return dependent{}
		}
		return dependent{v.Loop.ID, verdict.Prerequisites(v.Snapshot.Brief)}
	}
	isBrief := func(name string) bool { return name == record.FileBrief || name == record.FileBriefText }
	loops, err := survey.Question[dependent]{Name: "needs", Reading: survey.Reading{OfAccepted: isBrief}, Sum: describe}.Run(ctx, p)
	if err == nil {
		err = p.EachOpen(ctx, func(b load.OpenBranch, v *load.View, err error) {
			if err != nil {
				p.Tell(load.Event{Text: fmt.Sprintf("%s may depend on it too, and cannot be read: %v", b.Name, err)})
			} else {
				loops = append(loops, describe(v, nil))
			}
		})
	}
	serves := map[record.LoopID][]record.LoopID{}
	for _, loop := range loops {
		for _, need := range loop.Needs {
			serves[need] = append(serves[need], loop.ID)
		}
	}
	found := []record.LoopID{id}
	for i := 0; i < len(found); i++ {
		found = append(found, serves[found[i]]...)
		delete(serves, found[i])
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(other record.LoopID) bool { return other == id }), err
}
