package gitstate

import (
	"errors"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Prefetch reads directories of a tree, and those up to depth levels below
// them, a level at a time, so that walking them later costs no exchange with git.
func (r *Repo) Prefetch(tree record.ObjectID, dirs []string, depth int) error {
	var names []string
	for _, dir := range dirs {
		entry, err := r.Lookup(tree, dir)
		if err != nil {
			return err
		}
		if entry.IsTree() {
			names = append(names, string(entry.ID))
		}
	}
	for ; len(names) > 0 && depth >= 0; depth-- {
		var (
			below   []string
			refused error
		)
		err := r.objects.each(names, maxObject, func(_ int, obj rawObject) {
			if refused = errors.Join(refused, r.objects.keep(obj)); refused != nil || obj.kind != plumbing.TreeObject {
				return
			}
			for raw := range rawTree(obj.data).all() {
				if raw.isTree() {
					below = append(below, string(raw.entry().ID))
				}
			}
		})
		if err = errors.Join(err, refused); err != nil {
			return err
		}
		names = below
	}
	return nil
}
