package objects

import (
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// knownObject is go-git's form of an object, with the hash given so that go-git does not compute it again.
type knownObject struct {
	plumbing.MemoryObject
	hash plumbing.Hash
}

func (o *knownObject) Hash() plumbing.Hash { return o.hash }

// forGoGit returns the object in the form that go-git decodes.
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

func idOf(hash plumbing.Hash) record.ObjectID { return record.ObjectID(hash.String()) }

func hashOf(id record.ObjectID) plumbing.Hash { return plumbing.NewHash(string(id)) }

func namesOf(ids []record.ObjectID) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = string(id)
	}
	return names
}
