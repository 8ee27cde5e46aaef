// Command example prints a repository's current loop as an example for the
// conformance set. specs/conformance-v2/README.md says how to use it.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/specs"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: example REPOSITORY DESCRIPTION")
		os.Exit(2)
	}
	archive, err := capture(context.Background(), os.Args[1], os.Args[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, "example:", err)
		os.Exit(1)
	}
	fmt.Print(string(txtar.Format(archive)))
}

func capture(ctx context.Context, dir, description string) (_ *txtar.Archive, err error) {
	repo, err := gitstate.OpenDir(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, repo.Close()) }()
	project, err := load.Open(repo, load.Options{})
	if err != nil {
		return nil, err
	}
	l, err := project.Loop(ctx, "")
	if err != nil {
		return nil, err
	}
	v, err := l.Load(ctx)
	if err != nil {
		return nil, err
	}
	expect, err := json.MarshalIndent(specs.Expectation{
		State: v.State(), Node: v.Node(), OpenFindings: len(v.Open()),
		Change: v.Snapshot.Binding.Change, Tree: v.Snapshot.Tree,
	}, "", "  ")
	if err != nil {
		return nil, err
	}
	base, baseErr := written(repo, "base/", "", l.MergeBase.Tree)
	head, headErr := written(repo, "head/", l.MergeBase.Tree, l.Branch.Tip.Tree)
	files := slices.Concat([]txtar.File{{Name: "expect.json", Data: expect}}, base, head)
	return &txtar.Archive{Comment: []byte(description + "\n\n"), Files: files}, errors.Join(baseErr, headErr)
}

// written returns the files that differ between two trees, each named with a prefix.
func written(repo *gitstate.Repo, prefix string, from, to record.ObjectID) ([]txtar.File, error) {
	change, err := repo.Diff(from, to)
	if err != nil {
		return nil, err
	}
	var files []txtar.File
	for _, f := range change {
		if f.NewMode != record.ModeFile {
			return nil, fmt.Errorf("%s: an archive holds only plain files, and no deletion", f.Path)
		}
		data, err := repo.Blob(f.New, record.MaxSize)
		if err != nil {
			return nil, err
		}
		files = append(files, txtar.File{Name: prefix + f.Path, Data: data})
	}
	return files, nil
}
