package survey

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// storedLoop is a landed or imported PR loop, unread.
type storedLoop struct {
	id      record.LoopID
	in      *load.ItemDir
	landing *history.Landing
	// merge is the tree of the report of its merge, if it has one. If that is a forge's, so are the records.
	merge   record.ObjectID
	records gitstate.Listing
}

// storedIn lists the PR loops of some item directories, by id.
func storedIn(p *load.Project, dirs []load.ItemDir, landings *history.Listing) ([]storedLoop, error) {
	var (
		loops []storedLoop
		trees []record.ObjectID
	)
	merges, byForge := map[record.LoopID]record.ObjectID{}, map[record.LoopID]bool{}
	add := func(id record.LoopID, in int, tree record.ObjectID) {
		loop := storedLoop{
			id:      id,
			in:      &dirs[in],
			landing: landings.Of(id),
			merge:   merges[id],
			records: gitstate.Listing{},
		}
		loops, trees = append(loops, loop), append(trees, tree)
	}
	items := make([]record.ObjectID, len(dirs))
	for i, dir := range dirs {
		items[i] = dir.Tree
		for _, merge := range dir.Merges {
			merges[merge.Loop], byForge[merge.Loop] = merge.Tree, landings.ByForge(merge)
			if byForge[merge.Loop] {
				add(merge.Loop, i, merge.Tree)
			}
		}
	}
	err := p.Repo.WalkAll(items, func(i int, file string, e gitstate.Entry) bool {
		// pr-loops/[<owner>__<repo>/]<loop>
		name, below := strings.CutPrefix(file, record.LoopsDir+"/")
		if !below || strings.Contains(name, "__") && !strings.Contains(name, "/") {
			return below || file == record.LoopsDir
		}
		if id, bad := record.ParseLoopID(dirs[i].Name + "/" + name); bad == nil && e.IsTree() && !byForge[id] {
			add(id, i, e.ID)
		}
		return false
	})
	if err != nil {
		return nil, err
	}
	err = p.Repo.WalkAll(trees, func(i int, name string, e gitstate.Entry) bool {
		if e.Mode == record.ModeFile && record.IsBundleFile(name) {
			loops[i].records[name] = e.ID
		}
		return e.IsTree() && record.IsRecordDir(name)
	})
	if err != nil {
		return nil, err
	}
	loops = slices.DeleteFunc(loops, func(l storedLoop) bool {
		return !byForge[l.id] && l.records[record.FileGraphState] == "" && !load.IsImported(l.records)
	})
	slices.SortFunc(loops, func(a, b storedLoop) int { return cmp.Compare(a.id, b.id) })
	return loops, nil
}

// readMerges returns the report of each loop's merge, or nil.
func readMerges(p *load.Project, loops []storedLoop) ([]*record.Report, error) {
	var (
		places     []int
		trees      []record.ObjectID
		unreadable error
	)
	for i, loop := range loops {
		if loop.merge != "" {
			places, trees = append(places, i), append(trees, loop.merge)
		}
	}
	reports := make([]*record.Report, len(loops))
	err := p.Repo.ReadEach(trees, record.FileReport, record.MaxSize, func(i int, data []byte) {
		at := places[i]
		reports[at] = &record.Report{}
		if err := record.Decode(data, reports[at]); err != nil {
			unreadable = fmt.Errorf("cannot read the merge of %s on %s: %w", loops[at].id.Short(),
				record.LedgerBranch, err)
		}
	})
	return reports, cmp.Or(err, unreadable)
}
