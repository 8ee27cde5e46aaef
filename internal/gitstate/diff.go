package gitstate

import (
	"bytes"
	"errors"
	"iter"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// MaxChangedFiles bounds a change.
const MaxChangedFiles = 100_000

// Diff returns every file that differs between two trees, sorted by path.
func (r *Repo) Diff(from, to record.ObjectID) (record.Change, error) {
	d := differ{Repo: r}
	err := d.diff(from, to, "")
	return d.change, err
}

// DiffIn is Diff for the files below one directory.
func (r *Repo) DiffIn(from, to record.ObjectID, dir string) (record.Change, error) {
	return (&differ{Repo: r}).in(from, to, dir)
}

// Added returns the files below dir that only the second tree has. It does not
// open the directories that only the first has.
func (r *Repo) Added(from, to record.ObjectID, dir string) (record.Change, error) {
	return (&differ{Repo: r, addedOnly: true}).in(from, to, dir)
}

type differ struct {
	*Repo
	addedOnly bool
	change    record.Change
}

func (d *differ) in(from, to record.ObjectID, dir string) (record.Change, error) {
	trees := []record.ObjectID{from, to}
	for i, root := range trees {
		entry, err := d.Lookup(root, dir)
		if err != nil {
			return nil, err
		}
		trees[i] = entry.tree()
	}
	err := d.diff(trees[0], trees[1], dir+"/")
	return d.change, err
}

func (d *differ) diff(from, to record.ObjectID, prefix string) error {
	if from == to || d.addedOnly && to == "" {
		return nil
	}
	if strings.Count(prefix, "/") > maxDepth {
		return errTooDeep
	}
	olds, news, err := d.differing(from, to)
	if err != nil {
		return err
	}
	for old, now := range pairs(olds, news) {
		named := now
		if named == nil {
			named = old
		}
		file, a, b := prefix+string(named.name()), old.entry(), now.entry()
		if named.isTree() {
			if err := d.diff(a.ID, b.ID, file+"/"); err != nil {
				return err
			}
			continue
		}
		if d.addedOnly && old != nil {
			continue
		}
		if len(d.change) == MaxChangedFiles {
			return fault.Heldf("the change touches more than %d files; split it", MaxChangedFiles)
		}
		d.change = append(d.change, record.FileChange{Path: file, OldMode: a.Mode, Old: a.ID, NewMode: b.Mode, New: b.ID})
	}
	return nil
}

// differing returns two trees less the entries that they share.
func (r *Repo) differing(from, to record.ObjectID) (olds, news rawTree, err error) {
	oldKey, newKey := string(from)+"-"+string(to), string(to)+"-"+string(from)
	if o, ok := r.memo.get(oldKey); ok {
		if n, ok := r.memo.get(newKey); ok {
			return rawTree(o), rawTree(n), nil
		}
	}
	a, oldErr := r.tree(from)
	b, newErr := r.tree(to)
	if err := errors.Join(oldErr, newErr); err != nil || len(a)+len(b) <= bigTree {
		return a, b, err
	}
	for old, now := range pairs(a, b) {
		olds, news = append(olds, old...), append(news, now...)
	}
	r.memo.put(oldKey, string(olds))
	r.memo.put(newKey, string(news))
	return olds, news, nil
}

// pairs yields the entries that differ between two trees, side by side. An
// entry that only one has is paired with nil.
func pairs(olds, news rawTree) iter.Seq2[rawEntry, rawEntry] {
	return func(yield func(old, now rawEntry) bool) {
		for len(olds) > 0 || len(news) > 0 {
			old, oldRest := olds.cut()
			if old != nil && bytes.HasPrefix(news, old) {
				olds, news = oldRest, news[len(old):]
				continue
			}
			now, newRest := news.cut()
			if old != nil && now != nil {
				if order := compareEntries(old, now); order < 0 {
					now, newRest = nil, news
				} else if order > 0 {
					old, oldRest = nil, olds
				}
			}
			// What follows the last difference is compared in one go.
			if olds, news = oldRest, newRest; !yield(old, now) || bytes.Equal(olds, news) {
				return
			}
		}
	}
}
