package survey

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// landedDirs lists the target's item directories, and the items of the loops
// that were merged with no bundle in it, such as one whose brief was a description.
func landedDirs(p *load.Project, landings *history.Listing) ([]load.ItemDir, error) {
	dirs, err := historyDirs(p)
	if err != nil {
		return nil, err
	}
	merges := landings.Merges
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

// keysOf returns, for each directory, what identifies all that its loops are read from.
func keysOf(dirs []load.ItemDir, landings *history.Listing) []string {
	judged := make(map[record.LoopID][]byte, len(dirs))
	for _, l := range landings.Landings {
		if item := l.Loop.Item(); item != "" {
			judged[item] = append(judged[item], string(l.Head+l.RevertedBy)+string(l.Standing)...)
		}
	}
	keys := make([]string, len(dirs))
	for i, d := range dirs {
		key := slices.Concat(judged[record.LoopID(d.Name)], []byte(d.Tree), []byte(d.Name))
		for _, merge := range d.Merges {
			key = append(key, merge.Tree...)
		}
		keys[i] = string(key)
	}
	return keys
}
