package gitstate

import (
	"github.com/git-pdca/gh-pdca/internal/gitstate/objects"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// These are the names of the package objects that a Repo's callers need, so that one import serves them.
type (
	// Commit is a decoded commit.
	Commit = objects.Commit
	// Entry is a file or a directory in a tree.
	Entry = objects.Entry
	// Edit collects changes to a tree.
	Edit = objects.Edit
	// Draft is a tree under one edit after another.
	Draft = objects.Draft
	// Listing maps paths to blobs.
	Listing = objects.Listing
)

const (
	// ModeTree is the mode of a directory.
	ModeTree = objects.ModeTree
	// EmptyTree exists in every repository.
	EmptyTree = objects.EmptyTree
)

// ErrNotFound means that a ref or a path is absent. What exists and cannot be read gives another error.
var ErrNotFound = objects.ErrNotFound

// BlobID returns the id that data has as a blob.
func BlobID(data []byte) record.ObjectID { return objects.BlobID(data) }

func objectIDs(names []string) []record.ObjectID {
	ids := make([]record.ObjectID, len(names))
	for i, name := range names {
		ids[i] = record.ObjectID(name)
	}
	return ids
}
