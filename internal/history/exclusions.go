package history

import (
	"errors"

	"github.com/git-pdca/gh-pdca/internal/exclude"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// exclusions lists the files of a change that gain just what `init` adds to keep records from a tool.
// A file such as conf.py is code, so its name alone never makes it set-up.
func (w *walk) exclusions(change record.Change, root string) ([]string, error) {
	var files []string
	for _, f := range change {
		ours, err := w.onlyExcludes(f, root)
		if err != nil {
			return nil, err
		}
		if ours {
			files = append(files, f.Path)
		}
	}
	return files, nil
}

func (w *walk) onlyExcludes(f record.FileChange, root string) (bool, error) {
	keepsMode := f.NewMode == f.OldMode && f.NewMode != record.ModeSubmodule ||
		f.Old == "" && f.NewMode == record.ModeFile
	if !keepsMode || !exclude.MayWrite(root, f.Path) {
		return false, nil
	}
	var (
		before    []byte
		errBefore error
	)
	if f.Old != "" {
		before, errBefore = w.Repo.Blob(f.Old, record.MaxSize)
	}
	after, errAfter := w.Repo.Blob(f.New, record.MaxSize)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return false, err
	}
	return exclude.Wrote(root, f.Path, string(before), string(after)), nil
}

// hasRecords reports whether a tree's records directory holds more than the files that `init` puts there.
func (w *walk) hasRecords(tree record.ObjectID, root string) (bool, error) {
	found := false
	err := w.Repo.Walk(tree, root, func(name string, _ gitstate.Entry) bool {
		found = found || !exclude.MayWrite(root, root+"/"+name)
		return false
	})
	return found, err
}
