// Package objects reads and writes git's objects. `git cat-file` supplies their bytes, so every repository
// layout that git opens works here too, and go-git decodes and encodes them. It knows no index and moves no ref.
package objects

import (
	"errors"
	"fmt"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// maxObject bounds a tree or a commit, and maxLoaded all that are kept in memory.
	maxObject = 64 << 20
	maxLoaded = 24 << 20
)

// ErrNotFound means that a ref or a path is absent. What exists and cannot be read gives another error.
var ErrNotFound = errors.New("not found")

// Store is a repository's object database. It is safe for concurrent use.
type Store struct {
	reader *Reader
	git    gitcmd.Git

	mu sync.Mutex
	// loaded holds the commits and trees that this process has read.
	loaded     map[record.ObjectID]loadedObject
	loadedSize int
	drafts     []*Draft
}

// loadedObject is an object that has been checked. A tree has entries, and any other kind has data.
type loadedObject struct {
	rawObject
	entries tree
}

// NewStore returns a Store that reads through reader, and writes through git.
func NewStore(reader *Reader, git gitcmd.Git) *Store {
	return &Store{reader: reader, git: git, loaded: map[record.ObjectID]loadedObject{}}
}

// Close stops the reader.
func (s *Store) Close() error { return s.reader.Close() }

func (s *Store) inMemory(id record.ObjectID) (loadedObject, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	obj, ok := s.loaded[id]
	return obj, ok
}

// load returns the commit or tree that a ref or an id names, or the zero value if there is none.
func (s *Store) load(name string) (loadedObject, error) {
	if obj, ok := s.inMemory(record.ObjectID(name)); ok {
		return obj, nil
	}
	var raw rawObject
	if err := s.each([]string{name}, maxObject, func(_ int, obj rawObject) { raw = obj }); err != nil {
		return loadedObject{}, err
	}
	return s.keep(raw)
}

// keep checks and decodes an object, and holds it in memory.
func (s *Store) keep(raw rawObject) (loadedObject, error) {
	obj := loadedObject{rawObject: raw}
	if raw.id == "" {
		return obj, nil
	}
	if len(raw.data) > maxObject {
		return loadedObject{}, fmt.Errorf("%s %s is larger than %d MiB", raw.kind, raw.id, maxObject>>20)
	}
	if raw.kind == plumbing.TreeObject {
		entries, err := decodeTree(raw)
		if err != nil {
			return loadedObject{}, err
		}
		obj.entries, obj.data = entries, nil
	}
	// Decoded, a tree takes about twice its bytes.
	size := 2*len(raw.data) + 128
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loadedSize+size > maxLoaded {
		clear(s.loaded)
		s.loadedSize = 0
	}
	s.loaded[obj.id] = obj
	s.loadedSize += size
	return obj, nil
}

// each is the Reader's own, but it answers first for the objects of drafts.
func (s *Store) each(names []string, limit int, visit func(i int, obj rawObject)) error {
	drafted := s.drafted(names)
	if len(drafted) == 0 {
		return s.reader.each(names, limit, visit)
	}
	var (
		stored []string
		places []int
	)
	for i, name := range names {
		obj, ok := drafted[name]
		if !ok {
			stored, places = append(stored, name), append(places, i)
			continue
		}
		obj.data = obj.data[:min(len(obj.data), limit+1)]
		visit(i, obj)
	}
	return s.reader.each(stored, limit, func(i int, obj rawObject) { visit(places[i], obj) })
}

// drafted returns those of the named objects that a draft has made.
func (s *Store) drafted(names []string) map[string]rawObject {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := map[string]rawObject{}
	for _, d := range s.drafts {
		for _, name := range names {
			if obj, ok := d.made[record.ObjectID(name)]; ok {
				found[name] = obj
			}
		}
	}
	return found
}

func unreadable(id record.ObjectID, kind plumbing.ObjectType) error {
	return fmt.Errorf("cannot read %s %s; fetch it, or run git fsck", kind, id)
}
