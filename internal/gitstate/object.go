package gitstate

import (
	"errors"
	"fmt"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/git-pdca/gh-pdca/internal/gitstate/launch"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// maxObject bounds a tree or a commit, and maxCache all that are kept.
	maxObject = 64 << 20
	maxCache  = 32 << 20
)

// objects reads commits and trees, and keeps them.
type objects struct {
	*readers

	mu        sync.Mutex
	cache     map[record.ObjectID]rawObject
	cacheSize int
	drafts    []*Draft
}

func newObjects(git *launch.Launch) *objects {
	return &objects{readers: newReaders(git), cache: map[record.ObjectID]rawObject{}}
}

func (o *objects) cached(id record.ObjectID) (rawObject, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	obj, ok := o.cache[id]
	return obj, ok
}

// named returns the commit or tree with a name, or the zero rawObject.
func (o *objects) named(name string) (obj rawObject, err error) {
	if obj, ok := o.cached(record.ObjectID(name)); ok {
		return obj, nil
	}
	var refused error
	err = o.each([]string{name}, maxObject, func(_ int, found rawObject) { obj, refused = found, o.keep(found) })
	if err = errors.Join(err, refused); err != nil {
		return rawObject{}, err
	}
	return obj, nil
}

// keep checks a commit or a tree and caches it.
func (o *objects) keep(obj rawObject) error {
	if obj.id == "" {
		return nil
	}
	if len(obj.data) > maxObject {
		return fmt.Errorf("%s %s is larger than %d MiB", obj.kind, obj.id, maxObject>>20)
	}
	if obj.kind == plumbing.TreeObject {
		if err := checkTree(obj.data); err != nil {
			return fmt.Errorf("tree %s is malformed: %w", obj.id, err)
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cacheSize += len(obj.data) + 128; o.cacheSize > maxCache {
		clear(o.cache)
		o.cacheSize = len(obj.data)
	}
	o.cache[obj.id] = obj
	return nil
}

func unreadable(id record.ObjectID, kind plumbing.ObjectType) error {
	return fmt.Errorf("cannot read %s %s; fetch it, or run git fsck", kind, id)
}

// Blobs reads blobs in one exchange. One that is longer than limit is cut to
// limit+1 bytes, so the caller can refuse it without holding it.
func (r *Repo) Blobs(ids []record.ObjectID, limit int, visit func(i int, data []byte)) error {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = string(id)
	}
	var missing error
	err := r.objects.each(names, limit, func(i int, obj rawObject) {
		if obj.kind != plumbing.BlobObject {
			missing = unreadable(ids[i], plumbing.BlobObject)
			return
		}
		visit(i, obj.data)
	})
	return errors.Join(err, missing)
}

// Blob reads one blob, cut as Blobs cuts it.
func (r *Repo) Blob(id record.ObjectID, limit int) (data []byte, err error) {
	err = r.Blobs([]record.ObjectID{id}, limit, func(_ int, d []byte) { data = d })
	return data, err
}

// BlobID returns the id that data has as a blob.
func BlobID(data []byte) record.ObjectID {
	return objectID(plumbing.ComputeHash(plumbing.BlobObject, data))
}

// Commit is a decoded commit.
type Commit struct {
	ID, Tree record.ObjectID
	Parents  []record.ObjectID
	// Author is an e-mail address.
	Author, Message string
}

// Resolve returns the commit that a ref or an id names, or ErrNotFound.
func (r *Repo) Resolve(name string) (Commit, error) {
	obj, err := r.objects.named(name)
	if err == nil && obj.kind == plumbing.TagObject {
		obj, err = r.objects.named(name + "^{commit}")
	}
	if err != nil {
		return Commit{}, err
	}
	if obj.kind != plumbing.CommitObject {
		return Commit{}, fmt.Errorf("commit %s: %w", name, ErrNotFound)
	}
	var decoded object.Commit
	if err := decoded.Decode(memoryObject(obj.kind, obj.data)); err != nil {
		return Commit{}, fmt.Errorf("decode commit %s: %w", obj.id, err)
	}
	c := Commit{ID: obj.id, Tree: objectID(decoded.TreeHash), Author: decoded.Author.Email, Message: decoded.Message}
	for _, p := range decoded.ParentHashes {
		c.Parents = append(c.Parents, objectID(p))
	}
	return c, nil
}

// Commit returns a commit that must exist.
func (r *Repo) Commit(id record.ObjectID) (Commit, error) {
	c, err := r.Resolve(string(id))
	if errors.Is(err, ErrNotFound) {
		return c, unreadable(id, plumbing.CommitObject)
	}
	return c, err
}

func memoryObject(kind plumbing.ObjectType, data []byte) *plumbing.MemoryObject {
	obj := &plumbing.MemoryObject{}
	obj.SetType(kind)
	_, _ = obj.Write(data) // It appends to a slice.
	return obj
}

func objectID(h plumbing.Hash) record.ObjectID { return record.ObjectID(h.String()) }
