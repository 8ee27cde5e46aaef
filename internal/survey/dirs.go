package survey

import (
	"context"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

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
	if err != nil {
		return nil, err
	}
	if len(merges) == 0 {
		return dirs, nil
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
	return dirs, nil
}

// historyDirs lists the target's item directories, and those that the checkout
// adds to them and that hold nothing but imported history.
func historyDirs(p *load.Project) ([]load.ItemDir, error) {
	dirs, err := p.ItemDirs(p.Base.Tip.Tree)
	if err != nil {
		return nil, err
	}
	added, err := p.Repo.Added(p.Base.Tip.Tree, p.Head.Tip.Tree, p.Root())
	if err != nil {
		return nil, err
	}
	isImportMark := func(f record.FileChange) bool { return strings.HasSuffix(f.Path, "/"+record.FileImported) }
	if !slices.ContainsFunc(added, isImportMark) {
		return dirs, nil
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
	if err != nil {
		return nil, err
	}
	return append(dirs, slices.DeleteFunc(here, func(dir load.ItemDir) bool { return taken[dir.Name] })...), nil
}

// key identifies all that the directory's loops are read from.
func key(d load.ItemDir) string {
	key := []byte(string(d.Tree) + d.Name)
	for _, merge := range d.Merges {
		key = append(key, merge.Tree...)
	}
	return string(key)
}

// findArrivals sets each directory's Arrival. It lists the root of each signer epoch once, for all of them.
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
