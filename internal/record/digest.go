package record

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Digest is a SHA-256 in lower-case hex.
type Digest string

// Short is the prefix of the digest that people read and type.
func (d Digest) Short() string { return string(d[:min(len(d), 12)]) }

// ObjectID is a git object id in lower-case hex. Empty means no object.
type ObjectID string

// Short is the prefix of the id that people read.
func (o ObjectID) Short() string { return string(o[:min(len(o), 10)]) }

// Mode is a git tree entry's mode in octal. Empty means no entry.
type Mode string

// ModeFile is the mode of a regular file that is not executable.
const ModeFile Mode = "100644"

// Fields is the canonical encoding that digests and signatures cover: each
// field is a netstring, "<length>:<bytes>,".
type Fields []byte

// NewFields starts an encoding with the name of what it encodes.
func NewFields(domain string) Fields { return Fields(nil).Add("git-pdca/" + domain + "/1") }

// Add appends fields.
func (f Fields) Add(values ...string) Fields { return addFields(f, values) }

// AddBytes is Add without a copy of each value.
func (f Fields) AddBytes(values ...[]byte) Fields { return addFields(f, values) }

func addFields[T string | []byte](f Fields, values []T) Fields {
	for _, v := range values {
		f = strconv.AppendInt(f, int64(len(v)), 10)
		f = append(append(append(f, ':'), v...), ',')
	}
	return f
}

// AddList appends a list's length and then its items.
func AddList[S ~string](f Fields, items []S) Fields {
	f = f.Add(strconv.Itoa(len(items)))
	for _, item := range items {
		f = f.Add(string(item))
	}
	return f
}

// Digest hashes the encoding.
func (f Fields) Digest() Digest {
	sum := sha256.Sum256(f)
	return Digest(hex.EncodeToString(sum[:]))
}

// FileChange is one path's difference between two trees.
type FileChange struct {
	Path    string   `json:"path"`
	OldMode Mode     `json:"old_mode,omitempty"`
	Old     ObjectID `json:"old,omitempty"`
	NewMode Mode     `json:"new_mode,omitempty"`
	New     ObjectID `json:"new,omitempty"`
}

// Change is the difference from a merge base to a head, sorted by path.
type Change []FileChange

// Without drops the scope's record files. A path that is a record on only one
// side stays, so a record cannot be swapped for a script or a link.
func (c Change) Without(scope Scope) Change {
	return slices.DeleteFunc(slices.Clone(c), func(f FileChange) bool {
		return (f.Old == "" || scope.IsRecord(f.Path, f.OldMode)) && (f.New == "" || scope.IsRecord(f.Path, f.NewMode))
	})
}

// Digest identifies the change whatever commits carry it.
func (c Change) Digest() Digest {
	f := NewFields("change")
	for _, file := range c {
		f = f.Add(file.Path, string(file.OldMode), string(file.Old), string(file.NewMode), string(file.New))
	}
	return f.Digest()
}

// Paths lists the changed paths.
func (c Change) Paths() []string {
	paths := make([]string, len(c))
	for i, f := range c {
		paths[i] = f.Path
	}
	return paths
}

// Since lists the paths that the two changes treat differently.
func (c Change) Since(earlier Change) []string {
	seen := make(map[FileChange]int, len(c))
	for _, f := range slices.Concat(c, earlier) {
		seen[f]++
	}
	var paths []string
	for f, n := range seen {
		if n == 1 {
			paths = append(paths, f.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Binding is the content that a record judged. A record bound to other content
// counts as absent.
type Binding struct {
	Change Digest `json:"change"`
	// Brief is the blob of brief.md.
	Brief ObjectID `json:"brief"`
}

func (b Binding) validate() error {
	if len(b.Change) != sha256.Size*2 || strings.Trim(string(b.Change), "0123456789abcdef") != "" {
		return fmt.Errorf("change is %q, not a digest", b.Change)
	}
	return nil
}
