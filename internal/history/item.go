package history

import (
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Item is a work item, with the folder that its brief names.
type Item struct {
	ID     record.LoopID
	Folder record.Folder
}

// ItemAt returns the work item of a tree that has a file in its directory, or among its documents.
// The zero Item says that none has. So it does for documents that two items claim.
func ItemAt(repo *gitstate.Repo, tree record.ObjectID, root, file string) (Item, error) {
	below, inRoot := strings.CutPrefix(file, root+"/")
	name, _, _ := strings.Cut(below, "/")
	var item Item
	if inRoot && record.IsName(name) {
		own, err := ItemIn(repo, tree, root, record.LoopID(name))
		if err != nil {
			return Item{}, err
		}
		item = own
	}
	folder := item.Folder
	if item.ID == "" {
		folder = record.FolderAround(file)
	}
	if folder.IsOwn() {
		return item, nil
	}
	var claims []Item
	for _, id := range folder.Items() {
		other, err := ItemIn(repo, tree, root, id)
		if err != nil {
			return Item{}, err
		}
		if other.Folder == folder {
			claims = append(claims, other)
		}
	}
	if len(claims) != 1 {
		return Item{}, nil
	}
	return claims[0], nil
}

// ItemIn returns a work item as a tree has it, or the zero Item if it has not started there.
func ItemIn(repo *gitstate.Repo, tree record.ObjectID, root string, id record.LoopID) (Item, error) {
	state, err := repo.Lookup(tree, id.Dir(root)+"/"+record.FileGraphState)
	if state.ID == "" {
		return Item{}, err
	}
	entry, err := repo.Lookup(tree, id.Dir(root)+"/"+record.FileBriefText)
	if entry.Mode != record.ModeFile {
		return Item{ID: id}, err
	}
	files, err := repo.Read(gitstate.Listing{record.FileBriefText: entry.ID}, nil)
	if err != nil {
		return Item{}, fmt.Errorf("read the brief of %s: %w", id.Short(), err)
	}
	// A brief that cannot be read names no folder, and the item's own verdict says why.
	brief, _ := intake.Brief(files[record.FileBriefText], entry.ID)
	folder, _ := record.FolderOf(id, brief)
	return Item{ID: id, Folder: folder}, nil
}

// itemOf returns the work item among whose files a step's change begins.
func (w *walk) itemOf(s gitstate.Step, root string) (Item, error) {
	if len(s.Change) == 0 {
		return Item{}, nil
	}
	c, err := w.commit(s.ID)
	if err != nil {
		return Item{}, err
	}
	return ItemAt(w.Repo, c.Tree, root, s.Change[0].Path)
}
