package record

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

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

// Binding is the content that a record judged. A record counts as absent
// unless the content at hand is that, or its clean replay.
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
