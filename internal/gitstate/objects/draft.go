package objects

import (
	"context"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Draft is a tree under one edit after another. The Store reads each version,
// but no git process does: only the last is ever stored.
type Draft struct {
	Tree record.ObjectID

	store *Store
	// made is guarded by the Store's lock.
	made map[record.ObjectID]rawObject
}

// Draft begins a draft from a tree, which may be "". Once it has changed, the caller must Store or Discard it.
func (s *Store) Draft(root record.ObjectID) *Draft { return &Draft{Tree: root, store: s} }

// WriteTree applies an edit to a tree, which may be "", and stores the result.
func (s *Store) WriteTree(ctx context.Context, root record.ObjectID, edit *Edit) (record.ObjectID, error) {
	d := s.Draft(root)
	if err := d.Apply(edit); err != nil {
		return "", err
	}
	return d.Tree, d.Store(ctx)
}

// Apply makes the next version.
func (d *Draft) Apply(edit *Edit) error {
	id, err := d.store.editTree(d.Tree, edit.entries, edit)
	if err != nil {
		return err
	}
	if id == "" {
		id = edit.add(newRawObject(plumbing.TreeObject, nil))
	}
	if id == d.Tree {
		return nil
	}
	d.store.mu.Lock()
	defer d.store.mu.Unlock()
	if d.made == nil {
		d.made = map[record.ObjectID]rawObject{}
		d.store.drafts = append(d.store.drafts, d)
	}
	d.Tree = id
	maps.Copy(d.made, edit.made)
	return nil
}

// Discard forgets what has not been stored.
func (d *Draft) Discard() {
	d.store.mu.Lock()
	defer d.store.mu.Unlock()
	d.store.drafts = slices.DeleteFunc(d.store.drafts, func(other *Draft) bool { return other == d })
}

// Store ends the draft, and stores its last version with one git process.
func (d *Draft) Store(ctx context.Context) error {
	defer d.Discard()
	needed, err := d.lastVersion()
	if err != nil {
		return err
	}
	return write(ctx, d.store.git, needed)
}

// lastVersion returns those of the draft's objects that its Tree reaches.
func (d *Draft) lastVersion() ([]rawObject, error) {
	var needed []rawObject
	unseen := maps.Clone(d.made)
	for queue := []record.ObjectID{d.Tree}; len(queue) > 0; queue = queue[1:] {
		obj, made := unseen[queue[0]]
		if !made {
			continue
		}
		delete(unseen, obj.id)
		needed = append(needed, obj)
		if obj.kind != plumbing.TreeObject {
			continue
		}
		t, err := decodeTree(obj)
		if err != nil {
			return nil, err
		}
		for _, e := range t {
			queue = append(queue, idOf(e.Hash))
		}
	}
	return needed, nil
}
