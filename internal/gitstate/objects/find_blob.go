package objects

import (
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// FindBlob is Blob for an id that comes from a record, which this clone may well lack.
func (s *Store) FindBlob(id record.ObjectID, limit int) (data []byte, found bool, err error) {
	if !plumbing.IsHash(string(id)) {
		return nil, false, nil
	}
	err = s.each([]string{string(id)}, limit, func(_ int, obj rawObject) {
		data, found = obj.data, obj.kind == plumbing.BlobObject
	})
	return data, found, err
}
