package diff

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxRenameSteps bounds the search for files that were renamed and edited. Those that it
// does not reach are shown as removed and added, which hides nothing.
const maxRenameSteps = 20_000_000

// withRenames lists a change's files, and joins each added one with the removed one that it came from.
func withRenames(change record.Change, contents Contents) []File {
	files := make([]File, len(change))
	var removed, added []*File
	for i, f := range change {
		files[i].FileChange = f
		// All empty files look alike.
		if f.New == "" && contents[f.Old] != "" {
			removed = append(removed, &files[i])
		} else if f.Old == "" && contents[f.New] != "" {
			added = append(added, &files[i])
		}
	}
	r := renames{moved: map[string]bool{}}
	r.joinEqual(removed, added, path.Base)
	r.joinEqual(removed, added, func(string) string { return "" })
	r.joinAlike(
		slices.DeleteFunc(removed, func(f *File) bool { return r.moved[f.Path] }),
		slices.DeleteFunc(added, func(f *File) bool { return f.OldPath != "" }), contents)
	return slices.DeleteFunc(files, func(f File) bool { return r.moved[f.Path] })
}

type renames struct {
	// moved has the paths of the removed files that were found again.
	moved map[string]bool
}

// join makes two files one, unless either is spoken for, or only one of them is a symbolic link.
func (r renames) join(from, to *File) {
	if r.moved[from.Path] || to.OldPath != "" || (from.OldMode == modeSymlink) != (to.NewMode == modeSymlink) {
		return
	}
	to.OldPath, to.Old, to.OldMode = from.Path, from.Old, from.OldMode
	r.moved[from.Path] = true
}

// joinEqual joins files that have the same content, and whose paths have the same name.
func (r renames) joinEqual(removed, added []*File, name func(path string) string) {
	type key struct {
		blob record.ObjectID
		name string
	}
	sources := map[key][]*File{}
	for _, f := range removed {
		if !r.moved[f.Path] {
			k := key{f.Old, name(f.Path)}
			sources[k] = append(sources[k], f)
		}
	}
	for _, f := range added {
		if k := (key{f.New, name(f.Path)}); f.OldPath == "" && len(sources[k]) > 0 {
			r.join(sources[k][0], f)
			sources[k] = sources[k][1:]
		}
	}
}

// joinAlike joins files that share half their text, as git does, the most alike first.
func (r renames) joinAlike(removed, added []*File, contents Contents) {
	if len(removed) == 0 {
		return
	}
	type candidate struct {
		from, to *File
		share    float64
	}
	var candidates []candidate
	sources := make([]bag, len(removed))
	for i, f := range removed {
		sources[i] = newBag(strings.Lines(contents[f.Old]))
	}
	steps := 0
	for _, to := range added {
		if steps > maxRenameSteps {
			break
		}
		target := newBag(strings.Lines(contents[to.New]))
		for i, source := range sources {
			steps += 16 + len(source.pieces) + len(target.pieces)
			share := float64(source.shared(target)) / float64(max(source.size, target.size, 1))
			if share >= 0.5 {
				candidates = append(candidates, candidate{removed[i], to, share})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.share, a.share) })
	for _, c := range candidates {
		r.join(c.from, c.to)
	}
}
