package replay

import (
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/replay/lines"
)

const (
	// recentVersions is how many of a file's versions a lower change's file is looked for in.
	recentVersions = 8
	// guessesPerPair bounds the search in one pair of them.
	guessesPerPair = 256
)

// Stack is what a stacked change was built on. Rebasing a lower change
// rewrites the upper one's old base too, so its files may also be gone.
//
//	main ──lower──▶ old base ──earlier──▶ what was judged
//	  │
//	  ▼
//	main ──lower──▶ base ────────now────▶ head
type Stack struct {
	// Lower has the files of the lower changes, as their records name them.
	Lower record.Change
	// Versions returns the blobs that a file has been in the base's history, newest first.
	Versions func(path string) ([]record.ObjectID, error)
}

// Under returns the base to replay earlier on. So that all clones agree, it has an
// old file of earlier only if its own history does, or if the file can be rebuilt.
func (s Stack) Under(earlier record.Change, base Base) Base {
	b := &stackedBase{Base: base, stack: s, blobs: newBlobs(base), paths: map[record.ObjectID]string{}}
	for _, f := range earlier {
		b.paths[f.Old] = f.Path
	}
	return b
}

type stackedBase struct {
	Base
	stack Stack
	blobs blobs
	// paths has the path of each old file.
	paths map[record.ObjectID]string
}

func (b *stackedBase) Blob(id record.ObjectID, limit int) ([]byte, bool, error) {
	path, isOld := b.paths[id]
	if !isOld {
		return b.Base.Blob(id, limit)
	}
	versions, err := b.stack.Versions(path)
	if err != nil {
		return nil, false, err
	}
	data, err := b.restore(id, versions, b.stack.Lower)
	if errors.Is(err, errDiffers) {
		return nil, false, nil
	}
	return data, err == nil, err
}

// restore returns one of a file's versions, or rebuilds a blob that one of the lower changes made.
func (b *stackedBase) restore(id record.ObjectID, versions []record.ObjectID, lower record.Change) ([]byte, error) {
	if slices.Contains(versions, id) {
		contents, err := b.blobs.read(id)
		if err != nil {
			return nil, err
		}
		return contents[0], nil
	}
	madeIt := func(f record.FileChange) bool { return f.New == id }
	i := slices.IndexFunc(lower, madeIt)
	if i < 0 || lower[i].Old == "" {
		return nil, errDiffers
	}
	old, err := b.restore(lower[i].Old, versions, slices.DeleteFunc(slices.Clone(lower), madeIt))
	if err != nil {
		return nil, err
	}
	recent, err := b.blobs.read(versions[:min(len(versions), recentVersions)]...)
	if err != nil {
		return nil, err
	}
	// Some two versions are the file before and after the lower change's replay.
	for newer, merged := range recent {
		for _, theirs := range recent[newer:] {
			data, err := b.blobs.search(id, lines.Unmerge(old, theirs, merged), guessesPerPair)
			if err != nil {
				return nil, err
			}
			if data != nil {
				return data, nil
			}
		}
	}
	return nil, errDiffers
}
