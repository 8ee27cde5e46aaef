package load

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Items returns every work item, each as Find would.
func (p *Project) Items(ctx context.Context) ([]*Loop, error) {
	branches, err := p.Repo.Branches(ctx)
	if err != nil {
		return nil, err
	}
	return p.ItemsOn(ctx, branches)
}

// ItemsOn is Items for the checkout, the target and the given branches.
func (p *Project) ItemsOn(ctx context.Context, branches []gitstate.Branch) ([]*Loop, error) {
	branches = append([]gitstate.Branch{p.Head, p.Base}, ownFirst(branches)...)
	started, err := startedItems(ctx, p, branches)
	if err != nil {
		return nil, err
	}
	onBase := started.Get(string(p.Base.Tip.ID))
	if err := prefetchItems(p, onBase); err != nil {
		return nil, err
	}
	items, outlines := map[record.LoopID]*Loop{}, &outlineCache{repo: p.Repo}
	for _, b := range branches {
		ids := started.Get(string(b.Tip.ID))
		if b.Ref == p.Head.Ref {
			ids = slices.Concat(ids, onBase)
		}
		var on *Loop
		for _, id := range ids {
			has, err := p.Has(b.Tip.Tree, id)
			if err != nil {
				return nil, err
			}
			if !has || items[id] != nil {
				continue
			}
			if on == nil {
				on, err = p.LoopOn(ctx, b, p.Base)
				if fault.KindOf(err) == fault.Held {
					break // The listing of PR loops says why.
				}
				if err != nil {
					return nil, err
				}
			}
			if items[id], err = on.visit(id); err != nil {
				return nil, err
			}
			items[id].outlines = outlines
		}
	}
	byID := func(a, b *Loop) int { return strings.Compare(string(a.ID), string(b.ID)) }
	return slices.SortedFunc(maps.Values(items), byID), nil
}

// prefetchItems reads the directories of many items, and of their reports, in a few exchanges.
func prefetchItems(p *Project, ids []record.LoopID) error {
	if len(ids) == 0 {
		return nil
	}
	var dirs, shards, reports []string
	for _, id := range ids {
		dirs, reports = append(dirs, id.Dir(p.Root())), append(reports, record.ItemReportsDir(id))
		shards = append(shards, path.Dir(record.ItemReportsDir(id)))
	}
	ledger, err := p.Ledger()
	if err != nil {
		return err
	}
	errs := []error{p.Repo.Prefetch(p.Base.Tip.Tree, dirs, 3)}
	for _, id := range ledger.Commits() {
		c, err := p.Repo.Commit(id)
		errs = append(errs, err, p.Repo.Prefetch(c.Tree, shards, 0), p.Repo.Prefetch(c.Tree, reports, 1))
	}
	return errors.Join(errs...)
}

// startedItems gives, by a branch's tip, the work items that the target has, or that the branch adds to them.
func startedItems(
	ctx context.Context,
	p *Project,
	branches []gitstate.Branch,
) (*gitstate.Cache[[]record.LoopID], error) {
	base := string(p.Base.Tip.ID)
	cache := gitstate.OpenCache[[]record.LoopID](p.Repo, "items", p.Root(), base, strconv.FormatBool(p.Repo.Shallow))
	if !cache.Has(base) {
		ids, err := allItemsIn(p, p.Base.Tip.Tree)
		if err != nil {
			return nil, err
		}
		cache.Put(base, ids)
	}
	known := func(b gitstate.Branch) bool { return cache.Has(string(b.Tip.ID)) }
	unknown := slices.DeleteFunc(slices.Clone(branches), known)
	carriers, err := carriers(ctx, p, unknown)
	if err != nil {
		return nil, err
	}
	for _, b := range unknown {
		cache.Put(string(b.Tip.ID), nil)
	}
	for _, c := range carriers {
		cache.Put(string(c.Tip.ID), c.items)
	}
	keys := []string{base}
	for _, b := range branches {
		keys = append(keys, string(b.Tip.ID))
	}
	cache.Save(keys...)
	return cache, nil
}

func allItemsIn(p *Project, tree record.ObjectID) ([]record.LoopID, error) {
	dirs, err := p.ItemDirs(tree)
	if err != nil {
		return nil, err
	}
	trees := make([]record.ObjectID, len(dirs))
	for i, dir := range dirs {
		trees[i] = dir.Tree
	}
	var ids []record.LoopID
	err = p.Repo.WalkAll(trees, func(i int, file string, _ gitstate.Entry) bool {
		if file == record.FileGraphState {
			ids = append(ids, record.LoopID(dirs[i].Name))
		}
		return false
	})
	return ids, err
}

// ItemDir is a directory below the root.
type ItemDir struct {
	Name string
	Tree record.ObjectID
	// Merges are the ledger's reports of the item's merged loops. If only the ledger has the item, Tree is empty.
	Merges []ledger.Merged
}

// ItemDirs lists a tree's directories below the root, with only Name and Tree set.
func (p *Project) ItemDirs(tree record.ObjectID) ([]ItemDir, error) {
	var dirs []ItemDir
	err := p.Repo.Walk(tree, p.Root(), func(name string, e gitstate.Entry) bool {
		if e.IsTree() && record.IsName(name) {
			dirs = append(dirs, ItemDir{Name: name, Tree: e.ID})
		}
		return false
	})
	return dirs, err
}
