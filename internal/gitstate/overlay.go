package gitstate

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/gitstate/objects"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Layer is the difference between two trees.
type Layer struct{ From, To record.ObjectID }

// ConflictError says that a layer does not apply.
type ConflictError struct {
	// Layer is its place in the list.
	Layer int
	Files []string
}

func (e *ConflictError) Error() string { return "a conflict in " + strings.Join(e.Files, ", ") }

// Overlay lays each layer in turn over a commit's tree, as cherry-pick would.
// Layers that share no file cost one git process between them.
func (w Rewriter) Overlay(ctx context.Context, onto Commit, layers ...Layer) (record.ObjectID, error) {
	o := newOverlay(w.store, onto.Tree)
	for i, layer := range layers {
		change, err := w.store.Diff(layer.From, layer.To)
		if err != nil {
			return "", err
		}
		fits, err := o.fits(change)
		if err != nil {
			return "", err
		}
		if fits {
			o.edit.Apply(change)
			continue
		}
		soFar, err := w.store.WriteTree(ctx, o.tree, &o.edit)
		if err != nil {
			return "", err
		}
		merged, err := w.mergeLayer(ctx, onto.ID, soFar, layer)
		if err != nil {
			return "", fmt.Errorf("merge two trees: %w", err)
		}
		if !merged.clean {
			return "", &ConflictError{Layer: i, Files: merged.conflicts}
		}
		o = newOverlay(w.store, merged.tree)
	}
	return w.store.WriteTree(ctx, o.tree, &o.edit)
}

// mergeLayer merges a layer into a tree. Before git 2.40, merge-tree takes its base only
// from history, so three scratch commits give it one:
//
//	parent---base---ours       base has the tree layer.From, and ours has tree
//	             \
//	              theirs       theirs has the tree layer.To
func (w Rewriter) mergeLayer(ctx context.Context, parent, tree record.ObjectID, layer Layer) (mergeResult, error) {
	scratch := objects.Scratch{At: time.Now()}
	base, baseErr := scratch.Add("base", layer.From, parent)
	ours, oursErr := scratch.Add("ours", tree, base.ID)
	theirs, theirsErr := scratch.Add("theirs", layer.To, base.ID)
	if err := errors.Join(baseErr, oursErr, theirsErr); err != nil {
		return mergeResult{}, err
	}
	if err := scratch.Write(ctx, w.git); err != nil {
		return mergeResult{}, err
	}
	return w.mergeTree(ctx, ours.ID, theirs.ID, "-c", "merge.directoryRenames=false")
}

// overlay is a tree with edits that are not written yet.
type overlay struct {
	store *objects.Store
	tree  record.ObjectID
	edit  Edit
	// dirs are those that the edits need.
	dirs map[string]bool
}

func newOverlay(store *objects.Store, tree record.ObjectID) *overlay {
	return &overlay{store: store, tree: tree, dirs: map[string]bool{}}
}

func (o *overlay) at(file string) (Entry, error) {
	if entry, ok := o.edit.At(file); ok {
		return entry, nil
	}
	return o.store.Lookup(o.tree, file)
}

// fits reports whether a change applies without a look inside any file: each file is
// as one side of the change has it, and no file and directory want the same path.
func (o *overlay) fits(change record.Change) (bool, error) {
	for _, f := range change {
		now, err := o.at(f.Path)
		if err != nil {
			return false, err
		}
		before, after := Entry{Mode: f.OldMode, ID: f.Old}, Entry{Mode: f.NewMode, ID: f.New}
		if o.dirs[f.Path] || (now != before && now != after) {
			return false, nil
		}
		for dir := path.Dir(f.Path); dir != "." && !o.dirs[dir]; dir = path.Dir(dir) {
			entry, err := o.at(dir)
			if err != nil {
				return false, err
			}
			if entry.ID != "" && !entry.IsTree() {
				return false, nil
			}
			o.dirs[dir] = true
		}
	}
	return true, nil
}
