package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// itemDir is a directory below the root.
type itemDir struct {
	name string
	tree record.ObjectID
	// merges are the ledger's reports of the item's loops. With only those, tree is empty.
	merges  []ledger.Merged
	arrival arrival
}

// key identifies all that the directory's loops are read from.
func (d *itemDir) key() string {
	key := []byte(string(d.tree) + d.name)
	for _, merge := range d.merges {
		key = append(key, merge.Tree...)
	}
	return string(key)
}

func (p *Project) itemDirs(tree record.ObjectID) ([]itemDir, error) {
	var dirs []itemDir
	err := p.Repo.Walk(tree, p.Root(), func(name string, e gitstate.Entry) bool {
		if e.IsTree() && record.IsName(name) {
			dirs = append(dirs, itemDir{name: name, tree: e.ID})
		}
		return false
	})
	return dirs, err
}

// storedLoop is a landed or imported PR loop, unread.
type storedLoop struct {
	id record.LoopID
	in *itemDir
	// merge is the report.json of its merge, if that was reported. The records are then the report's.
	merge   record.ObjectID
	records gitstate.Listing
}

// storedIn lists the PR loops of some item directories, by id.
func (p *Project) storedIn(dirs []itemDir) ([]storedLoop, error) {
	var (
		loops []storedLoop
		trees []record.ObjectID
	)
	reported, onTarget := map[record.LoopID]bool{}, map[record.LoopID]bool{}
	for i := range dirs {
		for _, merge := range dirs[i].merges {
			reported[merge.Loop] = true
			loops, trees = append(loops, storedLoop{id: merge.Loop, in: &dirs[i]}), append(trees, merge.Tree)
		}
	}
	items := make([]record.ObjectID, len(dirs))
	for i, dir := range dirs {
		items[i] = dir.tree
	}
	err := p.Repo.WalkAll(items, func(i int, file string, e gitstate.Entry) bool {
		// pr-loops/[<owner>__<repo>/]<loop>
		name, below := strings.CutPrefix(file, record.LoopsDir+"/")
		if !below || strings.Contains(name, "__") && !strings.Contains(name, "/") {
			return below || file == record.LoopsDir
		}
		if id, bad := record.ParseLoopID(dirs[i].name + "/" + name); bad == nil && e.IsTree() {
			if onTarget[id] = true; !reported[id] {
				loops, trees = append(loops, storedLoop{id: id, in: &dirs[i]}), append(trees, e.ID)
			}
		}
		return false
	})
	if err != nil {
		return nil, err
	}
	for i := range loops {
		loops[i].records = gitstate.Listing{}
	}
	err = p.Repo.WalkAll(trees, func(i int, name string, e gitstate.Entry) bool {
		switch loop := &loops[i]; {
		case e.Mode != record.ModeFile:
		case i < len(reported) && name == record.FileReport:
			loop.merge = e.ID
		case record.IsBundleFile(name):
			loop.records[name] = e.ID
		}
		return e.IsTree() && record.IsRecordDir(name)
	})
	if err != nil {
		return nil, err
	}
	loops = slices.DeleteFunc(loops, func(l storedLoop) bool {
		return !reported[l.id] && l.records[record.FileGraphState] == "" && !isImported(l.records)
	})
	slices.SortFunc(loops, func(a, b storedLoop) int { return cmp.Compare(a.id, b.id) })
	return p.withoutUndone(loops, onTarget)
}

// readMerges returns the report of each loop's merge, or nil.
func (p *Project) readMerges(loops []storedLoop) ([]*record.Report, error) {
	var (
		places     []int
		blobs      []record.ObjectID
		unreadable error
	)
	for i, loop := range loops {
		if loop.merge != "" {
			places, blobs = append(places, i), append(blobs, loop.merge)
		}
	}
	reports := make([]*record.Report, len(loops))
	err := p.Repo.Blobs(blobs, record.MaxSize, func(i int, data []byte) {
		reports[places[i]] = &record.Report{}
		if err := record.Decode(data, reports[places[i]]); err != nil {
			unreadable = fmt.Errorf("cannot read the merge of %s on %s: %w", loops[places[i]].id, record.LedgerBranch, err)
		}
	})
	return reports, cmp.Or(err, unreadable)
}
