package gitstate

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// unpackLimit is git's own default for the objects of a fetch: this many are kept as a pack.
const unpackLimit = 100

// Draft is a tree under one edit after another. The Repo reads each version,
// but no git process does: only the last is ever stored.
type Draft struct {
	Tree record.ObjectID

	repo *Repo
	// made is guarded by the lock of the Repo's objects.
	made map[plumbing.Hash]rawObject
}

// Draft begins a draft from a tree, which may be "". Once it has changed, the caller must Store or Discard it.
func (r *Repo) Draft(tree record.ObjectID) *Draft { return &Draft{Tree: tree, repo: r} }

// Apply makes the next version.
func (d *Draft) Apply(edit *Edit) error {
	id, err := d.repo.editTree(d.Tree, edit.entries, edit)
	if err != nil {
		return err
	}
	if id == "" {
		id = edit.add(plumbing.TreeObject, nil)
	}
	if id == d.Tree {
		return nil
	}
	o := d.repo.objects
	o.mu.Lock()
	defer o.mu.Unlock()
	if d.made == nil {
		d.made, o.drafts = map[plumbing.Hash]rawObject{}, append(o.drafts, d)
	}
	d.Tree = id
	maps.Copy(d.made, edit.made)
	return nil
}

// Discard forgets what has not been stored.
func (d *Draft) Discard() {
	o := d.repo.objects
	o.mu.Lock()
	defer o.mu.Unlock()
	o.drafts = slices.DeleteFunc(o.drafts, func(other *Draft) bool { return other == d })
}

// Store ends the draft, and stores its last version with one git process.
func (d *Draft) Store(ctx context.Context) error {
	defer d.Discard()
	var (
		storage = memory.NewStorage()
		hashes  []plumbing.Hash
		collect func(plumbing.Hash)
	)
	collect = func(hash plumbing.Hash) {
		obj, made := d.made[hash]
		if !made || storage.HasEncodedObject(hash) == nil {
			return
		}
		storage.Objects[hash], hashes = memoryObject(obj.kind, obj.data), append(hashes, hash)
		if obj.kind == plumbing.TreeObject {
			for raw := range rawTree(obj.data).all() {
				collect(plumbing.Hash(raw[len(raw)-hashSize:]))
			}
		}
	}
	if collect(plumbing.NewHash(string(d.Tree))); len(hashes) == 0 {
		return nil
	}
	var pack bytes.Buffer
	if _, err := packfile.NewEncoder(&pack, storage, false).Encode(hashes, 0); err != nil {
		return fmt.Errorf("pack objects: %w", err)
	}
	if len(hashes) >= unpackLimit {
		return d.repo.GitWrite(ctx, pack.Bytes(), "index-pack", "--stdin")
	}
	return d.repo.GitWrite(ctx, pack.Bytes(), "unpack-objects", "-q")
}

// WriteTree applies an edit to a tree, which may be "", and stores the result.
// It touches no index, file or ref.
func (r *Repo) WriteTree(ctx context.Context, tree record.ObjectID, edit *Edit) (record.ObjectID, error) {
	d := r.Draft(tree)
	if err := d.Apply(edit); err != nil {
		return "", err
	}
	return d.Tree, d.Store(ctx)
}

// each is the readers' own, but it answers first for the objects of drafts.
func (o *objects) each(names []string, limit int, visit func(i int, obj rawObject)) error {
	drafted := o.drafted(names)
	if len(drafted) == 0 {
		return o.readers.each(names, limit, visit)
	}
	var (
		rest   []string
		places []int
	)
	for i, name := range names {
		if obj, ok := drafted[i]; ok {
			obj.data = obj.data[:min(len(obj.data), limit+1)]
			visit(i, obj)
		} else {
			rest, places = append(rest, name), append(places, i)
		}
	}
	return o.readers.each(rest, limit, func(i int, obj rawObject) { visit(places[i], obj) })
}

func (o *objects) drafted(names []string) (found map[int]rawObject) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, d := range o.drafts {
		for i, name := range names {
			if obj, ok := d.made[plumbing.NewHash(name)]; ok && string(obj.id) == name {
				if found == nil {
					found = map[int]rawObject{}
				}
				found[i] = obj
			}
		}
	}
	return found
}
