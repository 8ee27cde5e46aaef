package start

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// askedFolder returns the directory that a request gives for the documents, or "", and tidies it there.
// The item's own directory is taken out of the request, since it needs no field.
func askedFolder(p *load.Project, req *newloop.Request) string {
	i := slices.IndexFunc(req.Values, func(v intake.Value) bool { return v.Field == record.FieldFolder })
	if i < 0 {
		return ""
	}
	dir := path.Clean(filepath.ToSlash(req.Values[i].Text))
	req.Values[i].Text = dir
	if dir == req.ID.Dir(p.Root()) && record.FolderAt(dir).IsOwn() {
		req.Values = slices.Delete(req.Values, i, i+1)
	}
	return dir
}

// pointAtFolder makes a new work item's brief name the folder in which another tool keeps its documents:
// the one that was asked for, or else the one that the checkout has under the item's name.
func pointAtFolder(ctx context.Context, p *load.Project, req *newloop.Request) error {
	_, brief, err := req.Bundle(p.Base.Name)
	if err != nil {
		return err
	}
	folder, err := record.FolderOf(req.ID, brief)
	if err != nil {
		return fault.Usagef("%w", err)
	}
	if folder.IsOwn() {
		if folder, err = findFolder(p, req.ID); folder.IsOwn() {
			return err
		}
		req.Values = append(req.Values, intake.Value{Field: record.FieldFolder, Text: folder.Dir})
	}
	for _, id := range folder.Items() {
		other, err := p.Folder(p.Head.Tip.Tree, id)
		if err != nil {
			return err
		}
		if other == folder && id != req.ID {
			return fault.Heldf("%s has the documents of the work item %s already", folder.Dir, id.Short())
		}
	}
	ignored, err := p.Repo.IgnoredAmong(ctx, documentsInCheckout(p, folder.Dir, folder))
	if len(ignored) > 0 {
		return fault.Heldf("git ignores %s, and a work item commits its documents; "+
			"add them with git add -f %s, or give the item another name", ignored[0], folder.Dir)
	}
	return err
}

// findFolder looks at the top of the checkout for a folder of the item's name.
// Documents in the item's own directory come first.
func findFolder(p *load.Project, id record.LoopID) (record.Folder, error) {
	var found []string
	for _, layout := range record.Layouts {
		dirs, _ := fs.Glob(os.DirFS(p.Repo.Top), layout.Parent+"/*"+string(id)) // An id is no malformed pattern.
		for _, dir := range dirs {
			f := record.FolderAt(dir)
			if slices.Contains(f.Items(), id) && len(documentsInCheckout(p, dir, f)) > 0 {
				found = append(found, dir)
			}
		}
	}
	own := id.Dir(p.Root())
	switch {
	case len(found) == 0, !slices.Contains(found, own) && len(documentsInCheckout(p, own, record.Folder{})) > 0:
		return record.Folder{}, nil
	case len(found) == 1:
		return record.FolderAt(found[0]), nil
	}
	return record.Folder{}, fault.Usagef("%s each have documents for %s; choose one with --documents",
		phrase.List(found), id.Short())
}

// documentsInCheckout lists the paths of the documents that dir holds, by the names that a folder gives them.
func documentsInCheckout(p *load.Project, dir string, folder record.Folder) []string {
	var files []string
	for _, kind := range folder.Kinds() {
		for _, name := range kind.Names {
			if _, err := os.Stat(p.Repo.Path(dir + "/" + name)); err == nil {
				files = append(files, dir+"/"+name)
			}
		}
	}
	return files
}

// describeFolder says where the item's documents are, and which files there are not among them.
func describeFolder(p *load.Project, folder record.Folder) []string {
	notes := []string{fmt.Sprintf("its documents are %s's, in %s", folder.Layout.Tool, folder.Dir)}
	var others []string
	// These are only remarks, so what cannot be listed is left out.
	_ = fs.WalkDir(os.DirFS(p.Repo.Top), folder.Dir, func(file string, e fs.DirEntry, _ error) error {
		if e != nil && !e.IsDir() && !folder.Has(file) && !record.IsAnyRecord(p.Root(), file) {
			others = append(others, file)
		}
		return nil
	})
	if len(others) > 0 {
		notes = append(notes, "not among them, and so to be changed in a PR loop: "+phrase.List(others))
	}
	return notes
}
