package gitstate

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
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
		if trees[i] = ""; entry.IsTree() {
			trees[i] = entry.ID
		}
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
	olds, oldErr := d.tree(from)
	news, newErr := d.tree(to)
	if err := errors.Join(oldErr, newErr); err != nil {
		return err
	}
	for len(olds) > 0 || len(news) > 0 {
		old, oldRest := olds.cut()
		now, newRest := news.cut()
		if bytes.Equal(old, now) {
			olds, news = oldRest, newRest
			continue
		}
		if old != nil && now != nil {
			if order := compareEntries(old, now); order < 0 {
				now = nil
			} else if order > 0 {
				old = nil
			}
		}
		named := old
		if old != nil {
			olds = oldRest
		}
		if now != nil {
			named, news = now, newRest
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

// TreeDigest identifies a tree less the scope's records. It opens only the
// directories that can hold records, and names each other entry by its id.
func (r *Repo) TreeDigest(tree record.ObjectID, scope record.Scope) (record.Digest, error) {
	f := record.NewFields("tree")
	err := r.Walk(tree, "", func(file string, e Entry) bool {
		if e.IsTree() && scope.Encloses(file) {
			return true
		}
		if !scope.IsRecord(file, e.Mode) {
			f = f.Add(file, string(e.Mode), string(e.ID))
		}
		return false
	})
	return f.Digest(), err
}

// InputsDigest identifies a gate's declared inputs and its own scripts, less
// the scope's records. It is empty when the inputs match nothing, so that a
// mistyped pattern binds the gate to the whole tree and not to nothing.
func (r *Repo) InputsDigest(tree record.ObjectID, scope record.Scope, gate config.Gate) (record.Digest, error) {
	// A built-in gate looks at the base too, which no list of inputs covers.
	if len(gate.Inputs) == 0 || gate.Builtin != "" {
		return "", nil
	}
	f, matched, watched := record.NewFields("inputs"), false, gate.Watched()
	err := r.Walk(tree, "", func(file string, e Entry) bool {
		switch {
		case scope.IsRecord(file, e.Mode):
		case e.IsTree() && scope.Encloses(file):
			return true
		case watched.Match(file):
			f, matched = f.Add(file, string(e.Mode), string(e.ID)), matched || gate.Inputs.Match(file)
		default:
			return e.IsTree() && watched.Reaches(file)
		}
		return false
	})
	if err != nil {
		return "", fmt.Errorf("read the inputs of gate %q: %w", gate.ID, err)
	}
	if !matched {
		return "", nil
	}
	return f.Digest(), nil
}
