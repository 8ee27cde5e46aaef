package gitstate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Walk visits the entries below dir in path order, with paths relative to dir.
// It enters a directory when visit returns true for it. An absent dir is empty.
func (r *Repo) Walk(tree record.ObjectID, dir string, visit func(file string, e Entry) bool) error {
	if dir != "" {
		entry, err := r.Lookup(tree, dir)
		if err != nil || !entry.IsTree() {
			return err
		}
		tree = entry.ID
	}
	return r.walk(tree, "", visit)
}

func (r *Repo) walk(tree record.ObjectID, prefix string, visit func(string, Entry) bool) error {
	if strings.Count(prefix, "/") > maxDepth {
		return errTooDeep
	}
	t, err := r.tree(tree)
	for raw := range t.all() {
		file, e := prefix+string(raw.name()), raw.entry()
		if visit(file, e) && e.IsTree() {
			if err := r.walk(e.ID, file+"/", visit); err != nil {
				return err
			}
		}
	}
	return err
}

// WalkAll is Walk over many trees at once, which reads a whole level in one
// exchange. visit gets the tree's index, and must not read objects.
func (r *Repo) WalkAll(trees []record.ObjectID, visit func(i int, file string, e Entry) bool) error {
	type dir struct {
		root   int
		prefix string
	}
	names, dirs := make([]string, 0, len(trees)), make([]dir, 0, len(trees))
	for i, id := range trees {
		if id != "" {
			names, dirs = append(names, string(id)), append(dirs, dir{root: i})
		}
	}
	for depth := 0; len(names) > 0; depth++ {
		if depth > maxDepth {
			return errTooDeep
		}
		var (
			nextNames []string
			nextDirs  []dir
			bad       error
		)
		err := r.objects.each(names, maxObject, func(i int, obj rawObject) {
			if obj.kind != plumbing.TreeObject || checkTree(obj.data) != nil {
				bad = unreadable(record.ObjectID(names[i]), plumbing.TreeObject)
				return
			}
			for raw := range rawTree(obj.data).all() {
				file, e := dirs[i].prefix+string(raw.name()), raw.entry()
				if visit(dirs[i].root, file, e) && e.IsTree() {
					nextNames, nextDirs = append(nextNames, string(e.ID)), append(nextDirs, dir{dirs[i].root, file + "/"})
				}
			}
		})
		if err = errors.Join(err, bad); err != nil {
			return err
		}
		names, dirs = nextNames, nextDirs
	}
	return nil
}

var errTooDeep = fmt.Errorf("directories are nested more than %d deep", maxDepth)
