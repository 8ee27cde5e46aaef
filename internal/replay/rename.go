package replay

import (
	"cmp"
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/replay/lines"
)

const (
	// minSimilarity is git's: a file that keeps less than half of another is not its rename.
	minSimilarity = 0.5
	// emptyBlob is never renamed, since all empty files look alike.
	emptyBlob record.ObjectID = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
)

// A candidate is a file that may be the other end of a rename.
type candidate struct {
	Entry
	path string
}

func added(c record.Change) (files []candidate) {
	for _, f := range c {
		if f.Old == "" {
			files = append(files, candidate{after(f), f.Path})
		}
	}
	return files
}

func deleted(c record.Change) (files []candidate) {
	for _, f := range c {
		if f.New == "" {
			files = append(files, candidate{before(f), f.Path})
		}
	}
	return files
}

// renamedOnBase returns where the base moved a file that it no longer has, and what it has there.
// The entry is absent if the base deleted the file.
func (r *replay) renamedOnBase(f record.FileChange) (string, Entry, error) {
	since, err := r.base.SinceRemoval(f.Path)
	if err != nil {
		return "", Entry{}, err
	}
	to, err := r.rename(candidate{before(f), f.Path}, deleted(since), added(since))
	return to.path, to.Entry, err
}

// renamedByChange returns the addition with which the earlier change renamed the file that f deletes, if any.
// The head has that file with the base's edit, theirs, merged in.
func (r *replay) renamedByChange(f record.FileChange, theirs Entry) (*record.FileChange, error) {
	from := candidate{before(f), f.Path}
	targets := slices.DeleteFunc(added(r.earlier), func(c candidate) bool { return r.explained[c.path] })
	if !slices.ContainsFunc(targets, func(c candidate) bool { return c.ID == from.ID }) {
		var err error
		if targets, err = r.readable(targets, from, theirs); err != nil {
			return nil, err
		}
	}
	to, err := r.rename(from, deleted(r.earlier), targets)
	if err != nil {
		return nil, err
	}
	if !to.exists() {
		return nil, nil
	}
	return &record.FileChange{Path: to.path, NewMode: to.Mode, New: to.ID}, nil
}

// readable keeps the earlier change's additions that the head has as they were, or as a merge with theirs.
func (r *replay) readable(additions []candidate, from candidate, theirs Entry) ([]candidate, error) {
	var kept []candidate
	for _, c := range additions {
		_, head, err := r.file(c.path)
		if err != nil {
			return nil, err
		}
		found := head.ID == c.ID
		if !found && from.isRegular() && theirs.isRegular() {
			if found, err = r.rebuild(from.ID, c.ID, theirs.ID, head); err != nil {
				return nil, err
			}
		}
		if found {
			kept = append(kept, c)
		}
	}
	return kept, nil
}

// rename returns the target that is most like from, leaving out those that are more like another source.
func (b *blobs) rename(from candidate, sources, targets []candidate) (candidate, error) {
	for targets = slices.Clone(targets); ; {
		to, err := b.closest(from, targets)
		if err != nil {
			return candidate{}, err
		}
		if !to.exists() {
			return candidate{}, nil
		}
		owner, err := b.closest(to, sources)
		if err != nil {
			return candidate{}, err
		}
		if owner.path == from.path || !owner.exists() {
			return to, nil
		}
		targets = slices.DeleteFunc(targets, func(c candidate) bool { return c == to })
	}
}

// closest returns the candidate that is most like a file, if any is enough like
// it. Among equals it takes the one whose path ends most alike, and then the first.
func (b *blobs) closest(file candidate, among []candidate) (candidate, error) {
	if file.ID == emptyBlob {
		return candidate{}, nil
	}
	same := slices.DeleteFunc(slices.Clone(among), func(c candidate) bool { return c.ID != file.ID })
	if len(same) > 0 {
		among = same
	}
	var best candidate
	bestScore, bestSuffix := minSimilarity, -1
	for _, c := range among {
		score, err := b.similarity(file.Entry, c.Entry)
		if err != nil {
			return candidate{}, err
		}
		suffix := commonSuffix(file.path, c.path)
		if cmp.Or(cmp.Compare(score, bestScore), cmp.Compare(suffix, bestSuffix)) > 0 {
			best, bestScore, bestSuffix = c, score, suffix
		}
	}
	return best, nil
}

func (b *blobs) similarity(x, y Entry) (float64, error) {
	if x.ID == y.ID {
		return 1, nil
	}
	if !x.isRegular() || !y.isRegular() {
		return 0, nil
	}
	contents, err := b.read(x.ID, y.ID)
	if errors.Is(err, errTooLarge) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	return lines.Similarity(contents[0], contents[1]), nil
}

func commonSuffix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
