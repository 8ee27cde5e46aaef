package objects

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxRead bounds the files of one listing.
const maxRead = 64 << 20

// BlobID returns the id that data has as a blob.
func BlobID(data []byte) record.ObjectID { return newRawObject(plumbing.BlobObject, data).id }

// Blobs reads blobs in one exchange. One that is longer than limit is cut to
// limit+1 bytes, so the caller can refuse it without holding it.
func (s *Store) Blobs(ids []record.ObjectID, limit int, visit func(i int, data []byte)) error {
	var missing error
	err := s.each(namesOf(ids), limit, func(i int, obj rawObject) {
		if obj.kind != plumbing.BlobObject {
			missing = unreadable(ids[i], plumbing.BlobObject)
			return
		}
		visit(i, obj.data)
	})
	return errors.Join(err, missing)
}

// Blob reads one blob, cut as Blobs cuts it.
func (s *Store) Blob(id record.ObjectID, limit int) ([]byte, error) {
	var blob []byte
	err := s.Blobs([]record.ObjectID{id}, limit, func(_ int, data []byte) { blob = data })
	return blob, err
}

// ReadFile returns a file's bytes, cut as Blobs cuts them, or ErrNotFound.
func (s *Store) ReadFile(root record.ObjectID, file string, limit int) ([]byte, error) {
	entry, err := s.Lookup(root, file)
	switch {
	case err != nil:
		return nil, err
	case entry.ID == "":
		return nil, fmt.Errorf("%s: %w", file, ErrNotFound)
	case !strings.HasPrefix(string(entry.Mode), "100"):
		return nil, fmt.Errorf("%s is not a regular file", file)
	}
	return s.Blob(entry.ID, limit)
}

// ReadEach reads the file with one name in each of many stored trees, in one exchange. An absent one is empty.
func (s *Store) ReadEach(roots []record.ObjectID, file string, limit int, visit func(i int, data []byte)) error {
	names := make([]string, len(roots))
	for i, root := range roots {
		names[i] = string(root) + ":" + file
	}
	return s.reader.each(names, limit, func(i int, obj rawObject) { visit(i, obj.data) })
}

// Listing maps paths to blobs.
type Listing map[string]record.ObjectID

// Records lists the record files in a loop's directory, by their names in it.
func (s *Store) Records(root record.ObjectID, dir string) (Listing, error) {
	listing := Listing{}
	err := s.Walk(root, dir, func(name string, e Entry) bool {
		if e.Mode == record.ModeFile && record.IsBundleFile(name) {
			listing[name] = e.ID
		}
		return e.IsTree() && record.IsRecordDir(name)
	})
	return listing, err
}

// Read returns the listed files that want selects, or all if it is nil, each
// cut as Blobs cuts it at record.MaxSize. The others are present and empty.
func (s *Store) Read(listing Listing, want func(name string) bool) (record.Files, error) {
	files, err := s.ReadAll([]Listing{listing}, func(_ int, name string) bool { return want == nil || want(name) })
	return files[0], err
}

// ReadAll is Read for many listings, in one exchange.
func (s *Store) ReadAll(listings []Listing, want func(i int, name string) bool) ([]record.Files, error) {
	type place struct {
		listing int
		name    string
	}
	var (
		places []place
		ids    []record.ObjectID
	)
	files := make([]record.Files, len(listings))
	for i, listing := range listings {
		files[i] = make(record.Files, len(listing))
		for name, id := range listing {
			files[i][name] = []byte{}
			if want(i, name) {
				places, ids = append(places, place{i, name}), append(ids, id)
			}
		}
	}
	var tooBig error
	sizes := make([]int, len(listings))
	err := s.Blobs(ids, record.MaxSize, func(i int, data []byte) {
		at := places[i]
		sizes[at.listing] += len(data)
		if sizes[at.listing] > maxRead {
			tooBig = fmt.Errorf("%s and the files beside it are larger than %d MiB in all", at.name, maxRead>>20)
			return
		}
		files[at.listing][at.name] = data
	})
	return files, cmp.Or(err, tooBig)
}
