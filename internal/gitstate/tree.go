package gitstate

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// ModeTree is the mode of a directory.
const ModeTree record.Mode = "40000"

const (
	// EmptyTree exists in every repository.
	EmptyTree record.ObjectID = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

	hashSize = len(plumbing.ZeroHash)
	// maxDepth is git's own core.maxTreeDepth.
	maxDepth = 2048
)

// Entry is a file or a directory in a tree. The zero Entry is an absent one.
type Entry struct {
	Mode record.Mode
	ID   record.ObjectID
}

// IsTree reports whether the entry is a directory.
func (e Entry) IsTree() bool { return e.Mode == ModeTree }

// tree returns a directory's id, and for anything else "", the empty tree.
func (e Entry) tree() record.ObjectID {
	if !e.IsTree() {
		return ""
	}
	return e.ID
}

// rawEntry is "<mode> <name>\0<hash>" within a tree's bytes. Trees are scanned
// in place: decoding a directory of 10,000 loops costs more than a whole
// `status` may.
type rawEntry []byte

func (e rawEntry) name() []byte { return e[bytes.IndexByte(e, ' ')+1 : len(e)-hashSize-1] }

// mode drops the leading zero that some old trees have.
func (e rawEntry) mode() []byte { return bytes.TrimPrefix(e[:bytes.IndexByte(e, ' ')], []byte("0")) }

func (e rawEntry) isTree() bool { return string(e.mode()) == string(ModeTree) }

func (e rawEntry) entry() Entry {
	if e == nil {
		return Entry{}
	}
	return Entry{Mode: record.Mode(e.mode()), ID: record.ObjectID(hex.EncodeToString(e[len(e)-hashSize:]))}
}

// compareEntries orders entries as git does: a directory as if it ended in "/".
func compareEntries(a, b rawEntry) int {
	an, bn := a.name(), b.name()
	n := min(len(an), len(bn))
	next := func(e rawEntry, name []byte) byte {
		switch {
		case len(name) > n:
			return name[n]
		case e.isTree():
			return '/'
		}
		return 0
	}
	return cmp.Or(bytes.Compare(an[:n], bn[:n]), cmp.Compare(next(a, an), next(b, bn)))
}

// rawTree is the bytes of a tree that checkTree has passed.
type rawTree []byte

// cut returns the first entry, or nil at the end.
func (t rawTree) cut() (rawEntry, rawTree) {
	if len(t) == 0 {
		return nil, nil
	}
	end := bytes.IndexByte(t, 0) + 1 + hashSize
	return rawEntry(t[:end]), t[end:]
}

func (t rawTree) all() iter.Seq[rawEntry] {
	return func(yield func(rawEntry) bool) {
		for e, rest := t.cut(); e != nil && yield(e); {
			e, rest = rest.cut()
		}
	}
}

func (t rawTree) find(name string) rawEntry {
	// Most names that are asked for in a huge tree are absent, and this says so quickly.
	if !bytes.Contains(t, []byte(" "+name+"\x00")) {
		return nil
	}
	for e := range t.all() {
		if end := len(e) - hashSize - 1; end > len(name) && string(e[end-len(name):end]) == name && string(e.name()) == name {
			return e
		}
	}
	return nil
}

// checkTree refuses what would let one path pose as another.
func checkTree(data []byte) error {
	for len(data) > 0 {
		nul := bytes.IndexByte(data, 0)
		if nul < 0 || len(data) < nul+1+hashSize {
			return errors.New("it is cut short")
		}
		_, name, _ := bytes.Cut(data[:nul], []byte(" "))
		if len(name) == 0 || string(name) == "." || string(name) == ".." || bytes.IndexByte(name, '/') >= 0 {
			return fmt.Errorf("it has the entry %q", data[:nul])
		}
		data = data[nul+1+hashSize:]
	}
	return nil
}

// tree reads a tree. The empty id is the empty tree.
func (r *Repo) tree(id record.ObjectID) (rawTree, error) {
	if id == "" {
		return nil, nil
	}
	obj, err := r.objects.named(string(id))
	if err == nil && obj.kind != plumbing.TreeObject {
		err = unreadable(id, plumbing.TreeObject)
	}
	return obj.data, err
}

// Lookup returns the entry at a path below tree: the zero Entry if it is
// absent, and an error if that cannot be told.
func (r *Repo) Lookup(tree record.ObjectID, file string) (Entry, error) {
	raw, err := r.find(tree, file)
	return raw.entry(), err
}

// lookupOften is Lookup for what every command asks of a tree that seldom changes.
func (r *Repo) lookupOften(tree record.ObjectID, file string) (Entry, error) {
	raw, err := r.find(tree, file)
	if err == nil {
		r.memo.put(string(tree)+"/"+file, string(raw))
	}
	return raw.entry(), err
}

func (r *Repo) find(tree record.ObjectID, file string) (rawEntry, error) {
	answer, err := r.memo.recall(string(tree)+"/"+file, func() (string, error) {
		dir, name := path.Split(file)
		if dir == "" {
			t, err := r.tree(tree)
			raw := t.find(name)
			if len(t) > bigTree {
				r.memo.put(string(tree)+"/"+file, string(raw))
			}
			return string(raw), err
		}
		parent, err := r.find(tree, strings.TrimSuffix(dir, "/"))
		if err != nil || parent == nil || !parent.isTree() {
			return "", err
		}
		raw, err := r.find(parent.entry().ID, name)
		return string(raw), err
	})
	raw, _ := rawTree(answer).cut()
	return raw, err
}

// ReadFile returns a file's bytes, cut as Blobs cuts them, or ErrNotFound.
func (r *Repo) ReadFile(tree record.ObjectID, file string, limit int) ([]byte, error) {
	entry, err := r.Lookup(tree, file)
	switch {
	case err != nil:
		return nil, err
	case entry.ID == "":
		return nil, fmt.Errorf("%s: %w", file, ErrNotFound)
	case !strings.HasPrefix(string(entry.Mode), "100"):
		return nil, fmt.Errorf("%s is not a regular file", file)
	}
	return r.Blob(entry.ID, limit)
}
