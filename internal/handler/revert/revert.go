// Package revert undoes a landed loop with a loop of its own, and tells whether one has been reverse.
package revert

import (
	"github.com/charmbracelet/x/ansi"

	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Begin begins the loop whose change undoes a landed loop's, or finds it if it
// has begun. It also returns the loops that depend on the landed one.
//
//	---landed---x---tip   the target
//	                   \
//	                    revert
//
// The new branch starts at the target's tip. Its change is the reverse of the one that the landed loop recorded, and
// not of any commit, so it is the same after a merge, a squash or a rebase. The landed loop's records stay.
func Begin(ctx context.Context, l *load.Loop, reason string) (*load.View, []record.LoopID, error) {
	landed, err := l.Load(ctx)
	if err != nil {
		return nil, nil, err
	}
	dependents, err := allDependents(ctx, l.Project, l.ID)
	if err != nil {
		return nil, nil, err
	}
	revert, err := findOrCreate(ctx, landed, reason, dependents)
	if err != nil {
		return nil, nil, err
	}
	v, err := revert.Load(ctx)
	if err != nil {
		return nil, nil, err
	}
	return v, dependents, nil
}

// findOrCreate returns the open loop that undoes a landed one, and creates it if there is none.
func findOrCreate(ctx context.Context, v *load.View, reason string, dependents []record.LoopID) (*load.Loop, error) {
	l, id := v.Loop, revertOf(v.Loop.ID)
	if !l.Landed() {
		return nil, fault.Heldf("%s has not landed, so there is nothing to undo; to end it, run %s",
			l.ID.Short(), v.Snapshot.Command("signoff --discontinue --reason WHY"))
	}
	if _, err := record.ParseLoopID(string(id)); err != nil {
		return nil, fault.Usagef("%w", err)
	}
	if len(v.Snapshot.Change) == 0 {
		return nil, fault.Heldf("%s recorded no change; revert its commits in a loop of your own", l.ID.Short())
	}
	begun, err := l.Project.Find(ctx, id)
	switch {
	case errors.Is(err, load.ErrNoLoop):
		return create(ctx, v, reason, dependents)
	case err != nil:
		return nil, err
	case begun.Landed():
		return nil, fault.Heldf("%s was already reverted, by %s", l.ID.Short(), id.Short())
	}
	return begun, nil
}

// create makes the branch of the loop that undoes a landed one, with its brief and its change.
func create(ctx context.Context, v *load.View, reason string, dependents []record.LoopID) (*load.Loop, error) {
	l, id, named := v.Loop, revertOf(v.Loop.ID), ""
	if len(dependents) > 0 {
		named = " These depend on it: " + phrase.List(record.ShortNames(dependents)) + "."
	}
	layer, tree, err := reverse(ctx, v)
	if conflict, ok := errors.AsType[*gitstate.ConflictError](err); ok {
		return nil, fault.Heldf("later work has changed the same lines of %s; "+
			"revert that first, or undo %s by hand in a loop of your own.%s", phrase.List(conflict.Files), l.ID.Short(), named)
	}
	if err != nil {
		return nil, err
	}
	if tree == l.Target.Tip.Tree {
		return nil, fault.Heldf("%s no longer has the change of %s", l.Target.Name, l.ID.Short())
	}
	req := newloop.Request{
		ID:        id,
		Brief:     []byte("# Revert " + l.ID.Short() + "\n"),
		BriefName: record.FileBriefText,
		Files:     record.Files{},
		Values: []intake.Value{
			{
				Field: record.FieldDefect,
				Text:  cmp.Or(reason, fmt.Sprintf("The change of %s must be reverse.", l.ID.Short())),
			},
			{
				Field: record.FieldSuccess,
				Text: fmt.Sprintf("%s no longer has the change of %s, and the gates pass.", l.Target.Name,
					l.ID.Short()),
			},
			{
				Field: record.FieldScope,
				Text:  fmt.Sprintf("Only undoing that change. Its records stay in %s.%s", l.Dir(), named),
			},
		},
	}
	if err := req.Files.Put(record.FileLineage, &record.Lineage{Reverts: l.ID}); err != nil {
		return nil, err
	}
	files, _, err := req.Bundle(l.Target.Name)
	if err != nil {
		return nil, err
	}
	subject := l.Project.Config.Commits.Subject("Revert " + l.ID.Short())
	first := drive.FirstChange{
		Layer:   layer,
		Message: fmt.Sprintf("%s\n\n%s\n", subject, ansi.Wrap(req.Values[0].Text, messageWidth, "")),
	}
	return drive.CreateBranch(ctx, l.Project, id, l.Target.Tip, files, first)
}

// messageWidth is where the body of a commit message wraps.
const messageWidth = 72

// reverse returns the reverse of a landed loop's change, and the target's tree with that applied.
func reverse(ctx context.Context, v *load.View) (layer gitstate.Layer, tree record.ObjectID, err error) {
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

// revertOf is the id of the loop that undoes another.
func revertOf(id record.LoopID) record.LoopID { return record.LoopID("revert-" + id.Branch()).PRLoop() }
