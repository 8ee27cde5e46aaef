package present

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

func files(ctx context.Context, v *load.View) ([]sheet.File, error) {
	contents, err := readContents(ctx, v.Loop.Repo, v.Snapshot.Change)
	if err != nil {
		return nil, err
	}
	files := []sheet.File{}
	for _, f := range diff.Compare(v.Snapshot.Change, contents) {
		file := sheet.File{File: f}
		for _, found := range v.Findings() {
			if found.Path == f.Path {
				mark := sheet.Mark{Kind: sheet.Finding, First: found.Line, Last: found.Line, Finding: found.ID}
				file.Marks = append(file.Marks, mark)
			}
		}
		files = append(files, file)
	}
	return files, nil
}
