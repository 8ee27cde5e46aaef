package objects

import (
	"cmp"
	"iter"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// MaxChangedFiles bounds a change.
const MaxChangedFiles = 100_000

// Diff returns every file that differs between two trees, sorted by path.
func (s *Store) Diff(from, to record.ObjectID) (record.Change, error) {
	d := differ{store: s}
	err := d.compare(from, to, "")
	return d.change, err
}

// DiffIn is Diff for the files below one directory.
func (s *Store) DiffIn(from, to record.ObjectID, dir string) (record.Change, error) {
	d := differ{store: s}
	err := d.compareIn(from, to, dir)
	return d.change, err
}

// Added returns the files below dir that only the second tree has. It does not
// open the directories that only the first has.
func (s *Store) Added(from, to record.ObjectID, dir string) (record.Change, error) {
	d := differ{store: s, addedOnly: true}
	err := d.compareIn(from, to, dir)
	return d.change, err
}

// differ collects the files that differ between two trees. It opens only the directories that differ, where go-git's
// own diff opens every directory beside them too: see docs/design/adr/git-owns-the-repository.md.
type differ struct {
	store     *Store
	addedOnly bool
	change    record.Change
}

func (d *differ) compareIn(from, to record.ObjectID, dir string) error {
	before, err := d.store.Lookup(from, dir)
	if err != nil {
		return err
	}
	after, err := d.store.Lookup(to, dir)
	if err != nil {
		return err
	}
	return d.compare(before.treeID(), after.treeID(), dir+"/")
}

// compare adds what differs between two versions of the directory that prefix names.
func (d *differ) compare(from, to record.ObjectID, prefix string) error {
	if from == to || d.addedOnly && to == "" {
		return nil
	}
	if strings.Count(prefix, "/") > maxDepth {
		return errTooDeep
	}
	before, err := d.store.tree(from)
	if err != nil {
		return err
	}
	after, err := d.store.tree(to)
	if err != nil {
		return err
	}
	if err := d.preload(before, after); err != nil {
		return err
	}
	for old, now := range differingPairs(before, after) {
		if err := d.add(prefix+cmp.Or(now, old).Name, entryOf(old), entryOf(now)); err != nil {
			return err
		}
	}
	return nil
}

// preload reads the subdirectories that compare will open in one exchange with git, where each would take its own.
func (d *differ) preload(before, after tree) error {
	var ids []record.ObjectID
	for old, now := range differingPairs(before, after) {
		if now != nil || !d.addedOnly {
			ids = append(ids, entryOf(old).treeID(), entryOf(now).treeID())
		}
	}
	return d.store.Preload(ids)
}

// add takes in one path that differs. A file is never paired with a directory, since they sort apart.
func (d *differ) add(file string, old, now Entry) error {
	switch {
	case old.IsTree() || now.IsTree():
		return d.compare(old.ID, now.ID, file+"/")
	case d.addedOnly && old.ID != "":
		return nil
	case len(d.change) == MaxChangedFiles:
		return fault.Heldf("the change touches more than %d files; split it", MaxChangedFiles)
	}
	d.change = append(d.change, record.FileChange{
		Path: file, OldMode: old.Mode, Old: old.ID, NewMode: now.Mode, New: now.ID,
	})
	return nil
}

// differingPairs steps through two trees together, and yields the entries that differ.
// An entry that only one has is paired with nil.
//
//	before:  a   b1      d
//	after:       b2  c   d      yields (a, nil), (b1, b2), (nil, c)
func differingPairs(before, after tree) iter.Seq2[*object.TreeEntry, *object.TreeEntry] {
	return func(yield func(old, now *object.TreeEntry) bool) {
		for len(before) > 0 || len(after) > 0 {
			if len(before) > 0 && len(after) > 0 && before[0] == after[0] {
				before, after = before[1:], after[1:]
				continue
			}
			var old, now *object.TreeEntry
			order := compareFirst(before, after)
			if order <= 0 {
				old, before = &before[0], before[1:]
			}
			if order >= 0 {
				now, after = &after[0], after[1:]
			}
			if !yield(old, now) {
				return
			}
		}
	}
}

// compareFirst orders two trees by their first entries. An empty tree comes last.
func compareFirst(a, b tree) int {
	switch {
	case len(a) == 0:
		return 1
	case len(b) == 0:
		return -1
	}
	return compareEntries(a[0], b[0])
}
