package setup

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// leaveOutEdits keeps the user's uncommitted edits of tracked files out of our commit. A config
// that we only read stays as it is. Any other edited file is a refusal, since we would have to commit it.
func (s *Setup) leaveOutEdits(ctx context.Context) error {
	for _, file := range slices.Sorted(maps.Keys(s.Files)) {
		edited, err := s.editedCopy(ctx, file)
		switch {
		case err != nil:
			return err
		case edited == nil:
			continue
		case file != record.FileConfig || !bytes.Equal(edited, s.Files[file]):
			return fault.Heldf("%s has uncommitted edits, which this would commit too; commit or stash them", file)
		}
		delete(s.Files, file)
		s.ConfigLeftOut = true
	}
	return nil
}

// editedCopy returns the checkout's copy of a committed file if the user has edited it, and otherwise nil.
func (s *Setup) editedCopy(ctx context.Context, file string) ([]byte, error) {
	committed, err := s.Repo.Lookup(s.head.Tip.Tree, file)
	if err != nil {
		return nil, err
	}
	data, err := load.ReadLimited(s.Repo.Path(file), record.MaxSize)
	switch {
	case committed.ID == "" || errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case gitstate.BlobID(data) == committed.ID:
		return nil, nil
	}
	// It may differ only by its line ends.
	stored, err := s.Repo.StoreWorkingFile(ctx, file)
	if stored == committed.ID || stored == "" {
		return nil, err
	}
	return data, nil
}
