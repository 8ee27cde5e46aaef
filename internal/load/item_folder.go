package load

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Folder returns where a work item's documents are in a tree.
func (p *Project) Folder(tree record.ObjectID, id record.LoopID) (record.Folder, error) {
	item, err := history.ItemIn(p.Repo, tree, p.Root(), id)
	if err != nil {
		return record.Folder{}, err
	}
	return followToArchive(p.Repo, tree, item.Folder)
}

// TasksFile returns the path of a work item's tasks.md in a tree.
func (p *Project) TasksFile(tree record.ObjectID, id record.LoopID) (string, error) {
	folder, err := p.Folder(tree, id)
	return cmp.Or(folder.Dir, id.Dir(p.Root())) + "/" + record.FileTasks, err
}

// followToArchive returns the latest archived copy of a folder that is gone. Approvals name
// documents within their folder, so they outlast the move.
func followToArchive(repo *gitstate.Repo, tree record.ObjectID, f record.Folder) (record.Folder, error) {
	if f.IsOwn() || f.Layout.Archive == "" {
		return f, nil
	}
	entry, err := repo.Lookup(tree, f.Dir)
	if err != nil {
		return f, err
	}
	if entry.ID != "" {
		return f, nil
	}
	archive, dated := path.Join(path.Dir(f.Dir), f.Layout.Archive), "????-??-??-"+path.Base(f.Dir)
	err = repo.Walk(tree, archive, func(name string, e gitstate.Entry) bool {
		matches, _ := path.Match(dated, name) // A folder's name has no character that patterns use.
		if matches && e.IsTree() {
			f.Dir = archive + "/" + name
		}
		return false
	})
	return f, err
}

// readFolder takes an item's documents from the folder that its brief names, if it names one.
func readFolder(l *Loop, s *verdict.Snapshot) (err error) {
	folder, flaw := record.FolderOf(l.ID, s.Brief)
	if flaw != nil {
		s.BriefErr = fault.Heldf("%s: %w", record.FieldFolder, flaw)
	}
	if folder.IsOwn() {
		return nil
	}
	if s.Item.Folder, err = followToArchive(l.Repo, l.Tree(), folder); err != nil {
		return err
	}
	s.Item.Documents, err = documentsIn(l, s.Item.Folder)
	return err
}

// documentsIn lists the documents of another tool's folder.
func documentsIn(l *Loop, folder record.Folder) (map[string]verdict.Document, error) {
	documents := map[string]verdict.Document{}
	err := l.Repo.Walk(l.Tree(), folder.Dir, func(name string, e gitstate.Entry) bool {
		if folder.KindOf(name) != nil {
			documents[name] = documentOf(e)
		}
		return true
	})
	return documents, err
}

func documentOf(e gitstate.Entry) verdict.Document {
	if !strings.HasPrefix(string(e.Mode), "100") {
		return verdict.Document{Blob: e.ID, Err: errors.New("it is not a regular file")}
	}
	return verdict.Document{Blob: e.ID}
}
