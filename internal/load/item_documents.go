package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Documents returns a work item's documents as its branch has them, by their paths.
func (l *Loop) Documents() (record.Files, error) {
	folder, err := l.Project.Folder(l.Tree(), l.ID)
	if err != nil {
		return nil, err
	}
	dir, listing := cmp.Or(folder.Dir, l.Dir()), gitstate.Listing{}
	err = l.Repo.Walk(l.Tree(), dir, func(name string, e gitstate.Entry) bool {
		belongs := folder.IsOwn() && !record.IsRecordFile(name) || folder.KindOf(name) != nil
		if belongs && path.Ext(name) == ".md" && e.Mode == record.ModeFile {
			listing[name] = e.ID
		}
		return !folder.IsOwn()
	})
	if err != nil {
		return nil, err
	}
	files := record.Files{}
	for name, blob := range listing {
		files[dir+"/"+name], err = l.Repo.Blob(blob, record.MaxDocumentSize)
		if err != nil {
			return nil, fmt.Errorf("read %s of %s: %w", name, l.ID.Short(), err)
		}
	}
	return files, nil
}

// LentDocuments returns the files, by their paths, that a loop's roles read though its branch may lack them:
// the documents of the work item that its brief names, wherever that is, and the project's Documents.
func (v *View) LentDocuments(ctx context.Context) (record.Files, error) {
	l, files := v.Loop, record.Files{}
	if l.Subject == verdict.OpenLoop && v.Snapshot.Brief.Get(record.FieldWorkItem) != "" {
		item, err := l.Project.FindItem(ctx, l.ID.Item())
		if err == nil {
			files, err = item.Documents()
		}
		if err != nil && !errors.Is(err, ErrNoLoop) {
			return nil, err
		}
	}
	maps.Copy(files, l.Project.Documents)
	// A document that the loop changes is shown as the loop has it.
	for _, changed := range v.Snapshot.Change {
		delete(files, changed.Path)
	}
	return files, nil
}
