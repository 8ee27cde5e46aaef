package objects

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Edit collects changes to a tree. The zero Edit changes nothing.
type Edit struct {
	entries map[string]Entry
	// made holds the new blobs and trees.
	made map[record.ObjectID]rawObject
}

// IsEmpty reports whether nothing was set.
func (e *Edit) IsEmpty() bool { return len(e.entries) == 0 }

// At returns what was set at a path, and whether anything was.
func (e *Edit) At(file string) (Entry, bool) {
	entry, ok := e.entries[file]
	return entry, ok
}

// Set puts an existing object at a path. The zero Entry deletes the path.
func (e *Edit) Set(file string, entry Entry) {
	if e.entries == nil {
		e.entries = map[string]Entry{}
	}
	e.entries[file] = entry
}

// Put writes files below dir as regular files. A nil value deletes one.
func (e *Edit) Put(dir string, files record.Files) {
	for name, data := range files {
		var entry Entry
		if data != nil {
			entry = Entry{Mode: record.ModeFile, ID: e.add(newRawObject(plumbing.BlobObject, data))}
		}
		e.Set(path.Join(dir, name), entry)
	}
}

// Apply makes the new side of each file of a change.
func (e *Edit) Apply(change record.Change) {
	for _, f := range change {
		e.Set(f.Path, Entry{Mode: f.NewMode, ID: f.New})
	}
}

func (e *Edit) add(obj rawObject) record.ObjectID {
	if e.made == nil {
		e.made = map[record.ObjectID]rawObject{}
	}
	e.made[obj.id] = obj
	return obj.id
}

// editTree sets entries, by their paths below a tree, and adds the trees that this makes to edit.
// It returns "" for a tree that ends up empty.
func (s *Store) editTree(id record.ObjectID, entries map[string]Entry, edit *Edit) (record.ObjectID, error) {
	t, err := s.tree(id)
	if err != nil {
		return "", err
	}
	here, below, err := splitByDirectory(entries)
	if err != nil {
		return "", err
	}
	for dir, nested := range below {
		start, replaced := here[dir]
		if !replaced {
			start = t.find(dir)
		}
		isFile := start.ID != "" && !start.IsTree()
		if isFile && replaced {
			continue // A file takes the directory's place.
		}
		if isFile {
			return "", fmt.Errorf("%q is a file where a directory is needed", dir)
		}
		edited, err := s.editTree(start.ID, nested, edit)
		if err != nil {
			return "", err
		}
		here[dir] = Entry{Mode: ModeTree, ID: edited}
	}
	t, err = t.with(here)
	if err != nil {
		return "", err
	}
	if len(t) == 0 {
		return "", nil
	}
	obj, err := encode(&object.Tree{Entries: t})
	if err != nil {
		return "", err
	}
	return edit.add(obj), nil
}

// splitByDirectory parts the entries of one directory from those below it, which it groups by their first name.
func splitByDirectory(entries map[string]Entry) (here map[string]Entry, below map[string]map[string]Entry, err error) {
	here, below = map[string]Entry{}, map[string]map[string]Entry{}
	for file, entry := range entries {
		name, rest, nested := strings.Cut(file, "/")
		if !isSafeName(name) {
			return nil, nil, fmt.Errorf("%q cannot be a path in a tree", file)
		}
		if !nested {
			here[name] = entry
			continue
		}
		if below[name] == nil {
			below[name] = map[string]Entry{}
		}
		below[name][rest] = entry
	}
	return here, below, nil
}

func isSafeName(name string) bool {
	return !slices.Contains([]string{"", ".", "..", ".git"}, strings.ToLower(name)) && !strings.Contains(name, "\x00")
}

// with returns a copy of a tree with some entries set. One without an id is left out.
func (t tree) with(entries map[string]Entry) (tree, error) {
	edited := slices.DeleteFunc(slices.Clone(t), func(e object.TreeEntry) bool {
		_, set := entries[e.Name]
		return set
	})
	for name, entry := range entries {
		if entry.ID == "" {
			continue
		}
		mode, err := filemode.New(string(entry.Mode))
		if err != nil {
			return nil, fmt.Errorf("read the mode of %q: %w", name, err)
		}
		edited = append(edited, object.TreeEntry{Name: name, Mode: mode, Hash: hashOf(entry.ID)})
	}
	slices.SortFunc(edited, compareEntries)
	return edited, nil
}
