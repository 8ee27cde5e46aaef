package replay

import (
	"fmt"
	"iter"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/replay/lines"
)

// The bounds of one replay. Past any of them, the change counts as another one.
const (
	// maxFileSize bounds a file that both sides edited.
	maxFileSize = 16 << 20
	// maxWork bounds all the bytes that are read, compared or guessed.
	maxWork = 512 << 20
	// maxGuesses and maxGuessed bound the search for one judged file, in guesses and in their bytes.
	maxGuesses = 1 << 13
	maxGuessed = 64 << 20
)

var errTooLarge = fmt.Errorf("%w: a file is too large to compare", errDiffers)

// blobs reads, rebuilds and merges the contents of files.
type blobs struct {
	base Base
	// known has what was read or rebuilt.
	known map[record.ObjectID][]byte
	work  int
}

func newBlobs(base Base) blobs { return blobs{base: base, known: make(map[record.ObjectID][]byte)} }

// blobID hashes as git does, with its check for crafted collisions: git never sees a rebuilt file.
func blobID(data []byte) record.ObjectID {
	return record.ObjectID(plumbing.ComputeHash(plumbing.BlobObject, data).String())
}

func (b *blobs) spend(bytes int) error {
	b.work += bytes
	if b.work > maxWork {
		return errDiffers
	}
	return nil
}

// read returns the contents of blobs. One that is gone or too large ends the replay.
func (b *blobs) read(ids ...record.ObjectID) ([][]byte, error) {
	contents := make([][]byte, len(ids))
	for i, id := range ids {
		if _, known := b.known[id]; !known {
			data, found, err := b.base.Blob(id, maxFileSize)
			if err != nil {
				return nil, err
			}
			if !found {
				return nil, errDiffers
			}
			b.known[id] = data
		}
		contents[i] = b.known[id]
		if len(contents[i]) > maxFileSize {
			return nil, errTooLarge
		}
		if err := b.spend(len(contents[i])); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

// rebuild finds the blob ours, given that head is its merge with theirs, and reports whether it did.
func (b *blobs) rebuild(old, ours, theirs record.ObjectID, head Entry) (bool, error) {
	if !head.isRegular() {
		return false, nil
	}
	if _, known := b.known[ours]; known || ours == head.ID {
		return true, nil
	}
	texts, err := b.read(old, theirs, head.ID)
	if err != nil {
		return false, err
	}
	data, err := b.search(ours, lines.Unmerge(texts[0], texts[1], texts[2]), maxGuesses)
	if data != nil {
		b.known[ours] = data
	}
	return data != nil, err
}

// search returns the guess that has an id, or nil if none of the first limit does.
func (b *blobs) search(id record.ObjectID, guesses iter.Seq[[]byte], limit int) ([]byte, error) {
	guessed := 0
	for guess := range guesses {
		if blobID(guess) == id {
			return append([]byte{}, guess...), nil
		}
		limit, guessed = limit-1, guessed+len(guess)
		if limit == 0 || guessed > maxGuessed {
			break
		}
	}
	return nil, b.spend(guessed)
}

// merge returns the id of the merge of two edits of a text file. It needs head to rebuild ours from.
func (b *blobs) merge(old, ours, theirs record.ObjectID, head Entry) (record.ObjectID, error) {
	found, err := b.rebuild(old, ours, theirs, head)
	if err != nil {
		return "", err
	}
	if !found {
		return "", errDiffers
	}
	texts, err := b.read(old, ours, theirs)
	if err != nil {
		return "", err
	}
	if !lines.IsText(texts[0]) || !lines.IsText(texts[1]) || !lines.IsText(texts[2]) {
		return "", errDiffers
	}
	merged, clean := lines.Merge(texts[0], texts[1], texts[2])
	if !clean {
		return "", errDiffers
	}
	return blobID(merged), nil
}
