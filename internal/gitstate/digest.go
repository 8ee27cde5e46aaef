package gitstate

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// TreeDigest identifies a tree less the scope's records. It opens only the
// directories that can hold records, and names each other entry by its id.
func (r *Repo) TreeDigest(tree record.ObjectID, scope record.Scope) (record.Digest, error) {
	digest, err := r.memo.recall(fmt.Sprint(tree, scope), func() (string, error) {
		digest, err := r.dirDigest(tree, "", scope)
		return string(cmp.Or(digest, record.NewFields("tree").Digest())), err
	})
	return record.Digest(digest), err
}

// dirDigest returns "" for a directory that holds only records.
func (r *Repo) dirDigest(tree record.ObjectID, prefix string, scope record.Scope) (record.Digest, error) {
	key := fmt.Sprint(tree, prefix, scope)
	if known, ok := r.memo.get(key); ok {
		return record.Digest(known), nil
	}
	t, err := r.tree(tree)
	if err != nil {
		return "", err
	}
	if len(t) <= bigTree {
		return r.entriesDigest(t, prefix, scope)
	}
	// Without the loop's own entry, a huge directory is the same for every loop
	// that began at one commit, and after each of their record commits.
	keys := []string{key}
	if own := t.find(scope.OnlyWayDown(prefix)); own.entry().IsTree() {
		if below, err := r.dirDigest(own.entry().ID, prefix+string(own.name())+"/", scope); err != nil {
			return "", err
		} else if below == "" {
			keys = append(keys, t.hashWithout(own))
		}
	}
	known, ok := r.memo.get(keys[len(keys)-1])
	digest := record.Digest(known)
	if !ok {
		if digest, err = r.entriesDigest(t, prefix, scope); err != nil {
			return "", err
		}
	}
	for _, key := range keys {
		r.memo.put(key, string(digest))
	}
	return digest, nil
}

// hashWithout identifies a tree less one entry, which must be a slice of it.
func (t rawTree) hashWithout(e rawEntry) string {
	hash, at := sha256.New(), cap(t)-cap(e)
	hash.Write(t[:at])
	hash.Write(t[at+len(e):])
	return string(hash.Sum(nil))
}

func (r *Repo) entriesDigest(t rawTree, prefix string, scope record.Scope) (record.Digest, error) {
	// The fields are hashed a few at a time: all those of a huge directory would take a megabyte.
	hash, f, empty := sha256.New(), record.NewFields("tree"), true
	only := scope.OnlyWayDown(prefix)
	var buf [2 * hashSize]byte
	for raw := range t.all() {
		hex.Encode(buf[:], raw[len(raw)-hashSize:])
		name, id := raw.name(), buf[:]
		if only == "" || only == string(name) {
			switch file := prefix + string(name); {
			case scope.IsRecord(file, record.Mode(raw.mode())):
				continue
			case raw.isTree() && scope.Encloses(file):
				below, err := r.dirDigest(record.ObjectID(id), file+"/", scope)
				if err != nil {
					return "", err
				}
				id = []byte(below)
			}
		}
		if len(id) > 0 {
			f, empty = f.AddBytes(name, raw.mode(), id), false
		}
		if len(f) > bigTree {
			hash.Write(f)
			f = f[:0]
		}
	}
	if empty {
		return "", nil
	}
	hash.Write(f)
	return record.Digest(hex.EncodeToString(hash.Sum(nil))), nil
}

// InputsDigest identifies a gate's declared inputs and its own scripts, less
// the scope's records. It is empty when the inputs match nothing, so that a
// mistyped pattern binds the gate to the whole tree and not to nothing.
func (r *Repo) InputsDigest(tree record.ObjectID, scope record.Scope, gate config.Gate) (record.Digest, error) {
	// A built-in gate looks at the base too, which no list of inputs covers.
	if len(gate.Inputs) == 0 || gate.Builtin != "" {
		return "", nil
	}
	key := fmt.Sprint(tree, scope, gate.Definition(), gate.Scripts)
	if known, ok := r.memo.get(key); ok {
		return record.Digest(known), nil
	}
	f, matched, watched := record.NewFields("inputs"), false, gate.Watched()
	err := r.Walk(tree, "", func(file string, e Entry) bool {
		switch {
		case scope.IsRecord(file, e.Mode):
		case e.IsTree() && scope.Encloses(file):
			return watched.Match(file) || watched.Reaches(file)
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
	var digest record.Digest
	if matched {
		digest = f.Digest()
	}
	r.memo.put(key, string(digest))
	return digest, nil
}
