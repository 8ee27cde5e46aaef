package gitstate

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Listing maps paths to blobs.
type Listing map[string]record.ObjectID

// Records lists the record files in a loop's directory, by their names in it.
func (r *Repo) Records(tree record.ObjectID, dir string) (Listing, error) {
	listing := Listing{}
	err := r.Walk(tree, dir, func(name string, e Entry) bool {
		if e.Mode == record.ModeFile && record.IsBundleFile(name) {
			listing[name] = e.ID
		}
		return e.IsTree() && record.IsRecordDir(name)
	})
	return listing, err
}

// maxRead bounds the files of one listing.
const maxRead = 64 << 20

// Read returns the listed files that want selects, or all if it is nil, each
// cut as Blobs cuts it at record.MaxSize. The others are present and empty.
func (r *Repo) Read(listing Listing, want func(name string) bool) (record.Files, error) {
	files, err := r.ReadAll([]Listing{listing}, func(_ int, name string) bool { return want == nil || want(name) })
	return files[0], err
}

// ReadAll is Read for many listings, in one exchange.
func (r *Repo) ReadAll(listings []Listing, want func(i int, name string) bool) ([]record.Files, error) {
	type place struct {
		listing int
		name    string
	}
	var (
		places []place
		ids    []record.ObjectID
		tooBig error
	)
	files, sizes := make([]record.Files, len(listings)), make([]int, len(listings))
	for i, listing := range listings {
		files[i] = make(record.Files, len(listing))
		for name, id := range listing {
			if files[i][name] = []byte{}; want(i, name) {
				places, ids = append(places, place{i, name}), append(ids, id)
			}
		}
	}
	err := r.Blobs(ids, record.MaxSize, func(i int, data []byte) {
		at := places[i]
		if sizes[at.listing] += len(data); sizes[at.listing] > maxRead {
			tooBig = fmt.Errorf("%s and the files beside it are larger than %d MiB in all", at.name, maxRead>>20)
			return
		}
		files[at.listing][at.name] = data
	})
	if err == nil {
		err = tooBig
	}
	return files, err
}

// ReadEach reads the file with one name in each of many trees, in one exchange. An absent one is empty.
func (r *Repo) ReadEach(trees []record.ObjectID, file string, limit int, visit func(i int, data []byte)) error {
	names := make([]string, len(trees))
	for i, tree := range trees {
		names[i] = string(tree) + ":" + file
	}
	return r.objects.each(names, limit, func(i int, obj rawObject) { visit(i, obj.data) })
}
