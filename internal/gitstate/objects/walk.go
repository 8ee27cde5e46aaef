package objects

import (
	"errors"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Walk visits the entries below dir in path order, with paths relative to dir.
// It enters a directory when visit returns true for it. An absent dir is empty.
func (s *Store) Walk(root record.ObjectID, dir string, visit func(file string, e Entry) bool) error {
	if dir == "" {
		return s.walk(root, "", visit)
	}
	entry, err := s.Lookup(root, dir)
	if err != nil {
		return err
	}
	return s.walk(entry.treeID(), "", visit)
}

func (s *Store) walk(id record.ObjectID, prefix string, visit func(string, Entry) bool) error {
	if strings.Count(prefix, "/") > maxDepth {
		return errTooDeep
	}
	t, err := s.tree(id)
	if err != nil {
		return err
	}
	for i := range t {
		file, e := prefix+t[i].Name, entryOf(&t[i])
		if !visit(file, e) || !e.IsTree() {
			continue
		}
		if err := s.walk(e.ID, file+"/", visit); err != nil {
			return err
		}
	}
	return nil
}

// WalkAll is Walk over many trees at once, which reads a whole level in one
// exchange. visit gets the root's index, and must not read objects.
func (s *Store) WalkAll(roots []record.ObjectID, visit func(i int, file string, e Entry) bool) error {
	level := make([]directory, 0, len(roots))
	for i, id := range roots {
		if id != "" {
			level = append(level, directory{id: id, root: i})
		}
	}
	for depth := 0; len(level) > 0; depth++ {
		if depth > maxDepth {
			return errTooDeep
		}
		below, err := s.walkLevel(level, visit)
		if err != nil {
			return err
		}
		level = below
	}
	return nil
}

// directory is one that WalkAll has yet to enter.
type directory struct {
	id     record.ObjectID
	root   int
	prefix string
}

// walkLevel visits the entries of some directories, and returns the directories to enter next.
func (s *Store) walkLevel(level []directory, visit func(int, string, Entry) bool) ([]directory, error) {
	names := make([]string, len(level))
	for i, dir := range level {
		names[i] = string(dir.id)
	}
	var (
		below     []directory
		malformed error
	)
	err := s.each(names, maxObject, func(i int, obj rawObject) {
		dir := level[i]
		t, err := decodeTree(obj)
		if err != nil {
			malformed = unreadable(dir.id, plumbing.TreeObject)
			return
		}
		for j := range t {
			file, e := dir.prefix+t[j].Name, entryOf(&t[j])
			if visit(dir.root, file, e) && e.IsTree() {
				below = append(below, directory{id: e.ID, root: dir.root, prefix: file + "/"})
			}
		}
	})
	return below, errors.Join(err, malformed)
}
