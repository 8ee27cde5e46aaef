package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// findArrivals reads each epoch's directory of items once, for all of them.
func findArrivals(ctx context.Context, p *load.Project, dirs []load.ItemDir) error {
	epochs, err := p.SignerEpochs(ctx)
	pending := make(map[string]*load.ItemDir, len(dirs))
	for i := range dirs {
		dirs[i].Arrival.Absent, pending[dirs[i].Name] = len(epochs), &dirs[i]
	}
	for n := 0; n < len(epochs) && len(pending) > 0 && err == nil; n++ {
		err = p.Repo.Walk(epochs[n].Tree, p.Root(), func(name string, e gitstate.Entry) bool {
			if dir := pending[name]; dir != nil {
				dir.Arrival = load.Arrival{Absent: n, Whole: e.ID == dir.Tree}
				delete(pending, name)
			}
			return false
		})
	}
	return err
}

// historyDirs lists the target's item directories, and those that the checkout
// adds to them and that hold nothing but imported history.
func historyDirs(p *load.Project) ([]load.ItemDir, error) {
	dirs, err := p.ItemDirs(p.Base.Tip.Tree)
	if err != nil {
		return nil, err
	}
	added, err := p.Repo.Added(p.Base.Tip.Tree, p.Head.Tip.Tree, p.Root())
	if err != nil || !slices.ContainsFunc(added, func(f record.FileChange) bool { return strings.HasSuffix(f.Path, "/"+record.FileImported) }) {
		return dirs, err
	}
	taken := map[string]bool{}
	for _, dir := range dirs {
		taken[dir.Name] = true
	}
	for _, f := range added {
		if id, ok := record.LoopAt(p.Root(), f.Path); ok {
			taken[string(id.Item())] = true
		}
	}
	here, err := p.ItemDirs(p.Head.Tip.Tree)
	return append(dirs, slices.DeleteFunc(here, func(dir load.ItemDir) bool { return taken[dir.Name] })...), err
}

// landedDirs lists the target's item directories, and the items of the loops
// that were merged with no bundle in it, such as one whose brief was a description.
func landedDirs(p *load.Project) ([]load.ItemDir, error) {
	dirs, err := historyDirs(p)
	if err != nil {
		return nil, err
	}
	book, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	merges, err := book.Merges()
	if len(merges) == 0 {
		return dirs, err
	}
	place := make(map[string]int, len(dirs))
	for i, dir := range dirs {
		place[dir.Name] = i
	}
	for _, merge := range merges {
		item := string(merge.Loop.Item())
		if _, ok := place[item]; !ok {
			place[item], dirs = len(dirs), append(dirs, load.ItemDir{Name: item})
		}
		dirs[place[item]].Merges = append(dirs[place[item]].Merges, merge)
	}
	return dirs, err
}

// key identifies all that the directory's loops are read from.
func key(d load.ItemDir) string {
	key := []byte(string(d.Tree) + d.Name)
	for _, merge := range d.Merges {
		key = append(key, merge.Tree...)
	}
	return string(key)
}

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
			unreadable = fmt.Errorf("cannot read the merge of %s on %s: %w", loops[places[i]].id, record.LedgerBranch, err)
		}
	})
	return reports, cmp.Or(err, unreadable)
}

// withoutUndone drops the loops that only the note of a local merge has.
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
