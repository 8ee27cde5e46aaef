package gitstate

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// fetch reads commits and trees in one exchange, so that asking for them later costs none.
func (o *objects) fetch(ids []record.ObjectID) error {
	var names []string
	for _, id := range ids {
		if _, ok := o.cached(id); !ok && id != "" {
			names = append(names, string(id))
		}
	}
	slices.Sort(names)
	var refused error
	err := o.each(slices.Compact(names), maxObject, func(_ int, obj rawObject) { refused = errors.Join(refused, o.keep(obj)) })
	return errors.Join(err, refused)
}

// subtrees returns the id of one directory in each of many trees, or "" where
// it is absent. It takes an exchange for each level of the path.
func (r *Repo) subtrees(trees []record.ObjectID, dir string) ([]record.ObjectID, error) {
	ids := slices.Clone(trees)
	for name := range strings.SplitSeq(dir, "/") {
		if err := r.objects.fetch(ids); err != nil {
			return nil, err
		}
		for i, id := range ids {
			t, err := r.tree(id)
			if err != nil {
				return nil, err
			}
			ids[i] = t.find(name).entry().tree()
		}
	}
	return ids, nil
}

// Prefetch reads directories of a tree, and those up to depth levels below
// them, a level at a time, so that walking them later costs no exchange with git.
func (r *Repo) Prefetch(tree record.ObjectID, dirs []string, depth int) error {
	var level []record.ObjectID
	for _, dir := range dirs {
		entry, err := r.Lookup(tree, dir)
		if err != nil {
			return err
		}
		if entry.IsTree() {
			level = append(level, entry.ID)
		}
	}
	for ; len(level) > 0 && depth >= 0; depth-- {
		if err := r.objects.fetch(level); err != nil {
			return err
		}
		var below []record.ObjectID
		for _, id := range level {
			if obj, _ := r.objects.cached(id); obj.kind == plumbing.TreeObject {
				for raw := range rawTree(obj.data).all() {
					if raw.isTree() {
						below = append(below, raw.entry().ID)
					}
				}
			}
		}
		level = below
	}
	return nil
}
