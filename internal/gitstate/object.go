package gitstate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// maxObject bounds a tree or a commit, and maxCache all that are kept.
	maxObject = 64 << 20
	maxCache  = 32 << 20
)

// objects reads the object database through one git process.
type objects struct {
	mu    sync.Mutex
	start func() (*proc.Pipe, error)
	// broken is set once requests and answers are out of step.
	broken error

	cache     map[record.ObjectID]rawObject
	cacheSize int
	// pooled holds the pooled worktrees that have been opened on these objects.
	pooled sync.Map
}

type rawObject struct {
	// id is empty when the name was not found.
	id   record.ObjectID
	kind plumbing.ObjectType
	data []byte
}

func startObjects(ctx context.Context, dir string, env []string) *objects {
	o := &objects{cache: map[record.ObjectID]rawObject{}}
	o.start = sync.OnceValues(func() (*proc.Pipe, error) {
		// The reader outlives an interrupt, so that a step in hand can be finished or undone.
		return proc.Start(ctx, proc.Cmd{Argv: []string{"git", "cat-file", "--batch-command", "--buffer"}, Dir: dir, Env: env, Shielded: true})
	})
	go o.start() //nolint:errcheck // The first read returns the error.
	return o
}

func (o *objects) close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	pipe, err := o.start()
	if err != nil || o.broken != nil {
		return nil // A read has reported it.
	}
	o.broken = errors.New("the repository is closed")
	return pipe.Close()
}

// each asks for all names at once and hands over the answers in order. An
// object longer than limit is cut to limit+1 bytes. visit must not read objects.
func (o *objects) each(names []string, limit int, visit func(i int, obj rawObject)) error {
	if len(names) == 0 {
		return nil
	}
	request := "contents " + strings.Join(names, "\ncontents ") + "\nflush\n"
	if strings.Count(request, "\n") != len(names)+1 {
		return fmt.Errorf("%q is not the name of an object", names)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	pipe, err := o.start()
	if err = errors.Join(err, o.broken); err != nil {
		return fmt.Errorf("git cat-file: %w", err)
	}
	// Git answers nothing before "flush", so the pipes cannot both fill. A
	// failed write shows as a failed read, which has git's own message.
	_, _ = io.WriteString(pipe.In, request)
	for i := range names {
		obj, err := receive(pipe, limit)
		if err != nil {
			o.broken = errors.Join(err, pipe.Close())
			return fmt.Errorf("read %s: %w", names[i], o.broken)
		}
		visit(i, obj)
	}
	return nil
}

func receive(pipe *proc.Pipe, limit int) (rawObject, error) {
	header, err := pipe.Out.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") || strings.HasSuffix(header, " ambiguous\n") {
		return rawObject{}, err
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return rawObject{}, fmt.Errorf("git answered %q", header)
	}
	kind, kindErr := plumbing.ParseObjectType(fields[1])
	size, sizeErr := strconv.Atoi(fields[2])
	if err := errors.Join(kindErr, sizeErr); err != nil {
		return rawObject{}, err
	}
	data := make([]byte, min(size, limit+1))
	if _, err := io.ReadFull(pipe.Out, data); err != nil {
		return rawObject{}, err
	}
	_, err = pipe.Out.Discard(size - len(data) + 1)
	return rawObject{id: record.ObjectID(fields[0]), kind: kind, data: data}, err
}

// named returns the commit or tree with a name, or the zero rawObject.
func (o *objects) named(name string) (obj rawObject, err error) {
	o.mu.Lock()
	obj, ok := o.cache[record.ObjectID(name)]
	o.mu.Unlock()
	if ok {
		return obj, nil
	}
	var refused error
	err = o.each([]string{name}, maxObject, func(_ int, found rawObject) { obj, refused = found, o.keep(found) })
	if err = errors.Join(err, refused); err != nil {
		return rawObject{}, err
	}
	return obj, nil
}

// keep checks a commit or a tree and caches it. The caller holds mu.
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
