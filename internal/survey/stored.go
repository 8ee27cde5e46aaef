package survey

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// storedLoop is a landed or imported PR loop, unread.
type storedLoop struct {
	id record.LoopID
	in *load.ItemDir
	// merge is the report.json of its merge, if that was reported. The records are then the report's.
	merge   record.ObjectID
	records gitstate.Listing
}

// storedIn lists the PR loops of some item directories, by id.
func storedIn(p *load.Project, dirs []load.ItemDir) ([]storedLoop, error) {
	var (
		loops []storedLoop
		trees []record.ObjectID
	)
	reported, onTarget := map[record.LoopID]bool{}, map[record.LoopID]bool{}
	for i := range dirs {
		for _, merge := range dirs[i].Merges {
			reported[merge.Loop] = true
			loops, trees = append(loops, storedLoop{id: merge.Loop, in: &dirs[i]}), append(trees, merge.Tree)
		}
	}
	items := make([]record.ObjectID, len(dirs))
	for i, dir := range dirs {
		items[i] = dir.Tree
	}
	err := p.Repo.WalkAll(items, func(i int, file string, e gitstate.Entry) bool {
		// pr-loops/[<owner>__<repo>/]<loop>
		name, below := strings.CutPrefix(file, record.LoopsDir+"/")
		if !below || strings.Contains(name, "__") && !strings.Contains(name, "/") {
			return below || file == record.LoopsDir
		}
		if id, bad := record.ParseLoopID(dirs[i].Name + "/" + name); bad == nil && e.IsTree() {
			onTarget[id] = true
			if !reported[id] {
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
		loop := &loops[i]
		switch {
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
		return !reported[l.id] && l.records[record.FileGraphState] == "" && !load.IsImported(l.records)
	})
	slices.SortFunc(loops, func(a, b storedLoop) int { return cmp.Compare(a.id, b.id) })
	return withoutUndone(p, loops, onTarget)
}

// readMerges returns the report of each loop's merge, or nil.
func readMerges(p *load.Project, loops []storedLoop) ([]*record.Report, error) {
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
			unreadable = fmt.Errorf(
				"cannot read the merge of %s on %s: %w",
				loops[places[i]].id,
				record.LedgerBranch,
				err,
			)
		}
	})
	return reports, cmp.Or(err, unreadable)
}

// withoutUndone drops the loops whose local merge was reported, and which the target does not have.
func withoutUndone(p *load.Project, loops []storedLoop, onTarget map[record.LoopID]bool) ([]storedLoop, error) {
	absent := slices.DeleteFunc(slices.Clone(loops), func(l storedLoop) bool { return l.merge == "" || onTarget[l.id] })
	merges, err := readMerges(p, absent)
	if err != nil {
		return nil, err
	}
	undone := map[record.LoopID]bool{}
	for i, merge := range merges {
		undone[absent[i].id] = merge.MergedLocally()
	}
	return slices.DeleteFunc(loops, func(l storedLoop) bool { return undone[l.id] }), nil
}
