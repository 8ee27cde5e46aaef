package objects

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// unpackLimit is git's own default for the objects of a fetch: this many are kept as a pack.
const unpackLimit = 100

// knownObject is go-git's form of an object, with the hash given so that go-git does not compute it again.
type knownObject struct {
	plumbing.MemoryObject
	hash plumbing.Hash
}

func (o *knownObject) Hash() plumbing.Hash { return o.hash }

// forGoGit returns the object in the form that go-git decodes and packs.
func (o rawObject) forGoGit() plumbing.EncodedObject {
	obj := &knownObject{hash: hashOf(o.id)}
	obj.SetType(o.kind)
	_, _ = obj.Write(o.data) // It appends to a slice.
	return obj
}

func newRawObject(kind plumbing.ObjectType, data []byte) rawObject {
	return rawObject{id: idOf(plumbing.ComputeHash(kind, data)), kind: kind, data: data}
}

// encode returns the bytes and the id of a tree or a commit.
func encode(value object.Object) (rawObject, error) {
	var obj plumbing.MemoryObject
	if err := value.Encode(&obj); err != nil {
		return rawObject{}, fmt.Errorf("encode a %s: %w", value.Type(), err)
	}
	reader, _ := obj.Reader() // It reads a slice, which cannot fail.
	data, _ := io.ReadAll(reader)
	return newRawObject(obj.Type(), data), nil
}

// write stores objects with one git process.
func write(ctx context.Context, git gitcmd.Git, all []rawObject) error {
	if len(all) == 0 {
		return nil
	}
	storage := memory.NewStorage()
	hashes := make([]plumbing.Hash, len(all))
	for i, obj := range all {
		hashes[i] = hashOf(obj.id)
		storage.Objects[hashes[i]] = obj.forGoGit()
	}
	var pack bytes.Buffer
	if _, err := packfile.NewEncoder(&pack, storage, false).Encode(hashes, 0); err != nil {
		return fmt.Errorf("pack objects: %w", err)
	}
	if len(all) >= unpackLimit {
		return git.Write(ctx, pack.Bytes(), "index-pack", "--stdin")
	}
	return git.Write(ctx, pack.Bytes(), "unpack-objects", "-q")
}

func idOf(hash plumbing.Hash) record.ObjectID { return record.ObjectID(hash.String()) }

func hashOf(id record.ObjectID) plumbing.Hash { return plumbing.NewHash(string(id)) }

func namesOf(ids []record.ObjectID) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = string(id)
	}
	return names
}
