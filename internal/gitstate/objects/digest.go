package objects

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
func (s *Store) TreeDigest(root record.ObjectID, scope record.Scope) (record.Digest, error) {
	digest, err := s.dirDigest(root, "", scope)
	if err != nil {
		return "", err
	}
	return cmp.Or(digest, record.NewFields("tree").Digest()), nil
}

// dirDigest digests the name, the mode and the content of each entry. It returns "" for a directory that holds
// only records.
func (s *Store) dirDigest(id record.ObjectID, prefix string, scope record.Scope) (record.Digest, error) {
	t, err := s.tree(id)
	if err != nil {
		return "", err
	}
	var (
		// The fields are hashed a few at a time: all those of a huge directory would take a megabyte.
		hash   = sha256.New()
		fields = record.NewFields("tree")
		empty  = true
		// Above the work item's directory, only one name needs a look.
		wayDown = scope.OnlyWayDown(prefix)
		content []byte
	)
	for _, e := range t {
		mode := modeOf(e.Mode)
		content = hex.AppendEncode(content[:0], e.Hash[:])
		if wayDown == "" || wayDown == e.Name {
			digest, err := s.lessRecords(prefix+e.Name, Entry{Mode: mode, ID: record.ObjectID(content)}, scope)
			if err != nil {
				return "", err
			}
			content = []byte(digest)
		}
		if len(content) == 0 {
			continue
		}
		fields = fields.Add(e.Name, string(mode)).AddBytes(content)
		empty = false
		if len(fields) > largeTree {
			hash.Write(fields)
			fields = fields[:0]
		}
	}
	if empty {
		return "", nil
	}
	hash.Write(fields)
	return record.Digest(hex.EncodeToString(hash.Sum(nil))), nil
}

// lessRecords names what an entry holds apart from records: its id if it can hold none, and "" if it holds no more.
func (s *Store) lessRecords(file string, e Entry, scope record.Scope) (string, error) {
	switch {
	case scope.IsRecord(file, e.Mode):
		return "", nil
	case e.IsTree() && scope.Encloses(file):
		digest, err := s.dirDigest(e.ID, file+"/", scope)
		return string(digest), err
	}
	return string(e.ID), nil
}

// InputsDigest identifies a gate's declared inputs and its own scripts, less
// the scope's records. It is empty when the inputs match nothing, so that a
// mistyped pattern binds the gate to the whole tree and not to nothing.
func (s *Store) InputsDigest(root record.ObjectID, scope record.Scope, gate config.Gate) (record.Digest, error) {
	// A built-in gate looks at the base too, which no list of inputs covers.
	if len(gate.Inputs) == 0 || gate.Builtin != "" {
		return "", nil
	}
	fields, watched := record.NewFields("inputs"), gate.Watched()
	matched := false
	err := s.Walk(root, "", func(file string, e Entry) bool {
		switch {
		case scope.IsRecord(file, e.Mode):
			return false
		case e.IsTree() && scope.Encloses(file):
			// Its id would cover records, so its entries are named one by one.
			return watched.Match(file) || watched.Reaches(file)
		case watched.Match(file):
			fields = fields.Add(file, string(e.Mode), string(e.ID))
			matched = matched || gate.Inputs.Match(file)
			return false
		}
		return e.IsTree() && watched.Reaches(file)
	})
	if err != nil {
		return "", fmt.Errorf("read the inputs of gate %q: %w", gate.ID, err)
	}
	if !matched {
		return "", nil
	}
	return fields.Digest(), nil
}
