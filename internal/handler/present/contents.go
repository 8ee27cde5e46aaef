package present

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

const (
	// maxHeld bounds the bytes of the larger files that are held for one diff, and smallFile says which those are.
	maxHeld   = 128 << 20
	smallFile = 64 << 10
	// MaxRange is the most lines that one call of Lines returns.
	MaxRange = 5000
)

// readContents reads both sides of a change's files in one exchange with git.
func readContents(ctx context.Context, repo *gitstate.Repo, change record.Change) (diff.Contents, error) {
	ids := diff.Blobs(change)
	// This fails if a replay made one of them here. Then the read fetches what it lacks, or says why it cannot.
	_ = repo.FetchBlobs(ctx, ids)
	contents, held := diff.Contents{}, 0
	err := repo.Blobs(ids, diff.MaxFileSize, func(i int, data []byte) {
		if len(data) <= smallFile || held+len(data) <= maxHeld {
			contents[ids[i]] = string(data)
			held += len(data)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("read the changed files: %w", err)
	}
	return contents, nil
}

// Lines returns more of one of a sheet's files: the lines from first to last of the version with a blob id, as far
// as it has them, and at most MaxRange. They are numbered in New, whichever version that is.
func Lines(v *load.View, s *sheet.Sheet, blob record.ObjectID, first, last int) ([]diff.Line, error) {
	files := s.Files
	if s.Earlier != nil {
		files = slices.Concat(files, s.Earlier.Since)
	}
	has := func(f sheet.File) bool {
		return f.Omitted != diff.Binary && slices.Contains(diff.Blobs(record.Change{f.FileChange}), blob)
	}
	if !slices.ContainsFunc(files, has) {
		return nil, fault.Usagef("%q is no text file of this change", blob)
	}
	if first < 1 || last < first {
		return nil, fault.Usagef("%d to %d is no range of lines", first, last)
	}
	data, err := v.Loop.Repo.Blob(blob, diff.MaxFileSize)
	if err != nil {
		return nil, fmt.Errorf("read more of a changed file: %w", err)
	}
	if len(data) > diff.MaxFileSize {
		return nil, fault.Usagef("the file is over %d MiB; read it with git show %s", diff.MaxFileSize>>20, blob)
	}
	return diff.Range(string(data), first, first+min(last-first, MaxRange-1)), nil
}
