package objects

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// ModeTree is the mode of a directory.
	ModeTree record.Mode = "40000"
	// EmptyTree exists in every repository. Where a tree is read, the empty id means it too.
	EmptyTree record.ObjectID = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

	// maxDepth is git's own core.maxTreeDepth.
	maxDepth = 2048
	// largeTree is the size in bytes of a directory of some 400 entries.
	largeTree = 16 << 10
)

var errTooDeep = fmt.Errorf("directories are nested more than %d deep", maxDepth)

// Entry is a file or a directory in a tree. The zero Entry is an absent one.
type Entry struct {
	Mode record.Mode
	ID   record.ObjectID
}

// IsTree reports whether the entry is a directory.
func (e Entry) IsTree() bool { return e.Mode == ModeTree }

// treeID returns a directory's id, and for anything else "", the empty tree.
func (e Entry) treeID() record.ObjectID {
	if !e.IsTree() {
		return ""
	}
	return e.ID
}

// entryOf converts go-git's entry. Nil is an absent one.
func entryOf(e *object.TreeEntry) Entry {
	if e == nil {
		return Entry{}
	}
	return Entry{Mode: modeOf(e.Mode), ID: idOf(e.Hash)}
}

// modeOf spells a mode as git does in a tree.
func modeOf(mode filemode.FileMode) record.Mode {
	switch mode {
	case filemode.Dir:
		return ModeTree
	case filemode.Regular:
		return record.ModeFile
	}
	return record.Mode(strconv.FormatUint(uint64(mode), 8))
}

// tree is the entries of one directory, in git's order.
type tree []object.TreeEntry

// decodeTree refuses a name that would let one path pose as another.
func decodeTree(raw rawObject) (tree, error) {
	entries, err := decodeEntries(raw)
	if err != nil {
		return nil, fmt.Errorf("tree %s is malformed: %w", raw.id, err)
	}
	for _, e := range entries {
		if e.Name == "." || e.Name == ".." || strings.Contains(e.Name, "/") {
			return nil, fmt.Errorf("tree %s is malformed: it has the entry %q", raw.id, e.Name)
		}
	}
	// Some old tools wrote trees out of order, and git still reads those.
	if !slices.IsSortedFunc(entries, compareEntries) {
		slices.SortStableFunc(entries, compareEntries)
	}
	return entries, nil
}

func decodeEntries(raw rawObject) (tree, error) {
	if raw.kind == plumbing.TreeObject && len(raw.data) > largeTree {
		if entries, ok := splitLargeTree(string(raw.data)); ok {
			return entries, nil
		}
	}
	var decoded object.Tree
	err := decoded.Decode(raw.forGoGit())
	return decoded.Entries, err
}

// splitLargeTree decodes a tree of directories and plain files, as the directory of all loops is, and reports
// false for any other. It allocates once where go-git allocates for each entry, which in a directory of 10,000
// loops is felt: see docs/design/adr/git-owns-the-repository.md.
func splitLargeTree(data string) (tree, bool) {
	const (
		hashSize = len(plumbing.ZeroHash)
		// usualEntry only sizes the list.
		usualEntry = len("40000 fix-1234\x00") + hashSize
	)
	entries := make(tree, 0, len(data)/usualEntry)
	for data != "" {
		// An entry is "<mode> <name>\x00<hash>".
		head, rest, _ := strings.Cut(data, "\x00")
		mode, name, _ := strings.Cut(head, " ")
		if name == "" || len(rest) < hashSize {
			return nil, false
		}
		e := object.TreeEntry{Name: name}
		switch record.Mode(mode) {
		case ModeTree:
			e.Mode = filemode.Dir
		case record.ModeFile:
			e.Mode = filemode.Regular
		default:
			return nil, false
		}
		copy(e.Hash[:], rest)
		entries, data = append(entries, e), rest[hashSize:]
	}
	return entries, true
}

// compareEntries orders entries as git does: a directory as if its name ended in "/".
func compareEntries(a, b object.TreeEntry) int {
	shared := min(len(a.Name), len(b.Name))
	if order := strings.Compare(a.Name[:shared], b.Name[:shared]); order != 0 {
		return order
	}
	byteAfter := func(e object.TreeEntry) byte {
		switch {
		case len(e.Name) > shared:
			return e.Name[shared]
		case e.Mode == filemode.Dir:
			return '/'
		}
		return 0
	}
	return cmp.Compare(byteAfter(a), byteAfter(b))
}

// find returns the entry with a name, or the zero Entry.
func (t tree) find(name string) Entry {
	// Where a name lies depends on whether it is a directory's.
	for _, mode := range []filemode.FileMode{filemode.Regular, filemode.Dir} {
		i, found := slices.BinarySearchFunc(t, object.TreeEntry{Name: name, Mode: mode}, compareEntries)
		if found && t[i].Name == name {
			return entryOf(&t[i])
		}
	}
	return Entry{}
}

// tree reads a tree that must exist.
func (s *Store) tree(id record.ObjectID) (tree, error) {
	if id == "" {
		return nil, nil
	}
	obj, err := s.load(string(id))
	if err != nil {
		return nil, err
	}
	if obj.kind != plumbing.TreeObject {
		return nil, unreadable(id, plumbing.TreeObject)
	}
	return obj.entries, nil
}

// HasTree reports whether this clone has a tree.
func (s *Store) HasTree(id record.ObjectID) (bool, error) {
	if id == "" {
		return false, nil
	}
	obj, err := s.load(string(id))
	return obj.kind == plumbing.TreeObject, err
}

// Lookup returns the entry at a path below root: the zero Entry if it is
// absent, and an error if that cannot be told.
func (s *Store) Lookup(root record.ObjectID, file string) (Entry, error) {
	entry := Entry{Mode: ModeTree, ID: root}
	for name := range strings.SplitSeq(file, "/") {
		t, err := s.tree(entry.treeID())
		if err != nil {
			return Entry{}, err
		}
		entry = t.find(name)
	}
	return entry, nil
}
