package objects

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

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

// InputsDigest identifies a gate's declared inputs, its own scripts and what
// the symbolic links among them lead to, less the scope's records. It is empty
// when the inputs match nothing, so that a mistyped pattern binds the gate to
// the whole tree and not to nothing.
func (s *Store) InputsDigest(root record.ObjectID, scope record.Scope, gate config.Gate) (record.Digest, error) {
	// A built-in gate looks at the base too, which no list of inputs covers.
	if len(gate.Inputs) == 0 || gate.Builtin != "" {
		return "", nil
	}
	inputs, matched, err := s.watchedBy(root, scope, gate)
	if err != nil {
		return "", fmt.Errorf("read the inputs of gate %q: %w", gate.ID, err)
	}
	if !matched {
		return "", nil
	}
	linked, err := s.linkedFrom(root, inputs)
	if err != nil {
		return "", fmt.Errorf("follow the links among the inputs of gate %q: %w", gate.ID, err)
	}
	fields := record.NewFields("inputs")
	for _, p := range slices.Concat(inputs, linked) {
		if p.path == "." || scope.IsRecord(p.path, p.Mode) || p.IsTree() && scope.Encloses(p.path) {
			return "", nil // A link leads to records, which change with every row. The whole tree leaves them out.
		}
		fields = fields.Add(p.path, string(p.Mode), string(p.ID))
	}
	return fields.Digest(), nil
}

// watchedBy lists the outermost entries that a gate watches. matched says that its inputs name one of them.
func (s *Store) watchedBy(
	root record.ObjectID, scope record.Scope, gate config.Gate,
) (places []place, matched bool, err error) {
	watched := gate.Watched()
	err = s.Walk(root, "", func(file string, e Entry) bool {
		switch {
		case scope.IsRecord(file, e.Mode):
			return false
		case e.IsTree() && scope.Encloses(file):
			// Its id would cover records, so its entries are named one by one.
			return watched.Match(file) || watched.Reaches(file)
		case watched.Match(file):
			places = append(places, place{file, e})
			matched = matched || gate.Inputs.Match(file)
			return false
		case e.Mode == modeLink && watched.Reaches(file):
			// It may stand for a directory that holds inputs.
			places = append(places, place{file, e})
		}
		return e.IsTree() && watched.Reaches(file)
	})
	return places, matched, err
}
