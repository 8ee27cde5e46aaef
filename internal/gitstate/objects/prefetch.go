package objects

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Preload reads commits and trees in one exchange, so that asking for them later costs none.
func (s *Store) Preload(ids []record.ObjectID) error {
	var names []string
	for _, id := range ids {
		if _, ok := s.inMemory(id); !ok && id != "" {
			names = append(names, string(id))
		}
	}
	slices.Sort(names)
	var refused error
	err := s.each(slices.Compact(names), maxObject, func(_ int, obj rawObject) {
		_, err := s.keep(obj)
		refused = errors.Join(refused, err)
	})
	return errors.Join(err, refused)
}

// Subtrees returns the id of one directory in each of many trees, or "" where
// it is absent. It takes an exchange for each level of the path.
func (s *Store) Subtrees(roots []record.ObjectID, dir string) ([]record.ObjectID, error) {
	ids := slices.Clone(roots)
	for name := range strings.SplitSeq(dir, "/") {
		if err := s.Preload(ids); err != nil {
			return nil, err
		}
		for i, id := range ids {
			t, err := s.tree(id)
			if err != nil {
				return nil, err
			}
			ids[i] = t.find(name).treeID()
		}
	}
	return ids, nil
}

// Prefetch reads directories of a tree, and those up to depth levels below
// them, a level at a time, so that walking them later costs no exchange with git.
func (s *Store) Prefetch(root record.ObjectID, dirs []string, depth int) error {
	var level []record.ObjectID
	for _, dir := range dirs {
		entry, err := s.Lookup(root, dir)
		if err != nil {
			return err
		}
		if entry.IsTree() {
			level = append(level, entry.ID)
		}
	}
	for range depth + 1 {
		if err := s.Preload(level); err != nil {
			return err
		}
		var below []record.ObjectID
		for _, id := range level {
			obj, _ := s.inMemory(id) // One that did not fit is read when it is needed.
			for _, e := range obj.entries {
				if e.Mode == filemode.Dir {
					below = append(below, idOf(e.Hash))
				}
			}
		}
		level = below
	}
	return nil
}
