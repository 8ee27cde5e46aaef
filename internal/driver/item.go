package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/machine"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// itemRole is what a handle on a work item knows of its branch.
type itemRole struct {
	// visiting is set unless the branch holds only the item's files, and so is the item's own.
	visiting bool
	// host is the PR loop that the branch belongs to, if any.
	host record.LoopID
	// listed makes Check give the item's own verdict, not the branch's.
	listed bool
	// combined marks the scratch commit that joins the item's PR loops, which is loaded as plain code.
	combined bool
	// asked is set once Attested is GitHub's own word, and notes say which words decide nothing.
	asked bool
	notes []string
	// pull is the number of the branch's pull request, once hub has named it.
	hub  *github.Client
	pull int
	// checking keeps the ledger's word from approving anything.
	checking bool
}

// itemsHub is the GitHub that all of a project's items ask, or nil.
type itemsHub struct {
	once sync.Once
	hub  *github.Client
	err  error
}

// IsItem reports whether the handle is on a work item.
func (l *Loop) IsItem() bool { return l.ID != "" && l.ID.IsItem() && !l.item.combined }

// typedName is the id as a person types it: in full where the short form would name a work item.
func (l *Loop) typedName() string {
	// On a failure the full id is right too.
	if taken, err := l.Has(l.Base.Tip.Tree, l.ID.Item()); taken || err != nil {
		return string(l.ID)
	}
	return l.ID.Short()
}

// itemBranch is the branch that `start` makes for a work item's documents.
func itemBranch(id record.LoopID) string { return string(id) + "-spec" }

// isItemFile reports whether a path is one of the handle's documents, or its evidence.
func (l *Loop) isItemFile(file string) bool {
	name, ok := strings.CutPrefix(file, l.Dir()+"/")
	return ok && l.IsItem() && record.IsItemFile(name)
}

// adoptItem makes a branch with no PR loop a work item's own, if it changes
// nothing but that item's documents and records.
func (l *Loop) adoptItem() error {
	diff, err := l.Repo.DiffIn(l.MergeBase.Tree, l.Branch.Tip.Tree, l.Root())
	if err != nil || len(diff) == 0 {
		return err
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(diff[0].Path, l.Root()+"/"), "/")
	item := *l
	item.ID = record.LoopID(name)
	if has, err := l.Has(l.Branch.Tip.Tree, item.ID); err != nil || !has || !record.IsName(name) {
		return err
	}
	if diff, err = l.Repo.Diff(l.MergeBase.Tree, l.Branch.Tip.Tree); err != nil || len(item.beyondItem(diff)) > 0 {
		return err
	}
	*l = item
	return l.auditItem()
}

// beyondItem lists the paths of a change that are not the item's own regular files.
func (l *Loop) beyondItem(diff record.Change) []string {
	return slices.DeleteFunc(diff.Without(l.scope()), func(f record.FileChange) bool {
		return l.isItemFile(f.Path) && (f.New == "" || f.NewMode == record.ModeFile)
	}).Paths()
}

// auditItem also answers for the decisions that the target already has.
func (l *Loop) auditItem() error {
	lost, err := l.lostSince(l.MergeBase.Tree, l.Dir()+"/"+record.DirDecisions)
	if lost != "" {
		l.problems = append(l.problems, fmt.Sprintf("the decision %s was deleted or edited; restore it with git checkout %s -- %[1]s", lost, l.MergeBase.ID.Short()))
	}
	return errors.Join(err, l.auditDecisions())
}

// visit returns the handle on a work item as the branch of on has it.
func (l *Loop) visit(id record.LoopID) (*Loop, error) {
	if l.ID == id {
		return l, nil
	}
	item := &Loop{Project: l.Project, ID: id, Branch: l.Branch, Onto: l.Onto, Target: l.Onto, MergeBase: l.MergeBase, commits: l.commits}
	if item.item.visiting = true; l.ID != "" && !l.IsItem() && !l.Landed {
		item.item.host = l.ID
	}
	return item, item.auditItem()
}

// itemOn returns a work item as the first of some branches that has it does, or nil.
func (p *Project) itemOn(ctx context.Context, id record.LoopID, branches ...gitstate.Branch) (*Loop, error) {
	if !id.IsItem() {
		return nil, nil
	}
	for _, b := range branches {
		if has, err := p.Has(b.Tip.Tree, id); err != nil {
			return nil, err
		} else if has {
			on, err := p.LoopOn(ctx, b, p.Base)
			if err != nil {
				return nil, err
			}
			return on.visit(id)
		}
	}
	return nil, nil
}

// findNamed is Find for an id as a person types it, which may be a work item's.
func (p *Project) findNamed(ctx context.Context, id record.LoopID) (*Loop, error) {
	if item, err := p.itemOn(ctx, id, p.Head, p.Base); item != nil || err != nil {
		return item, err
	}
	l, err := p.Find(ctx, id.PRLoop())
	if !errors.Is(err, ErrNoLoop) || !id.IsItem() {
		return l, err
	}
	if item, itemErr := p.findItem(ctx, id); !errors.Is(itemErr, ErrNoLoop) {
		return item, itemErr
	}
	return nil, err
}

// findItem returns a work item as the checkout has it, else the target, else another branch.
func (p *Project) findItem(ctx context.Context, id record.LoopID) (*Loop, error) {
	branches, err := p.Repo.Branches(ctx)
	if err != nil {
		return nil, err
	}
	l, err := p.itemOn(ctx, id, append([]gitstate.Branch{p.Head, p.Base}, ownFirst(branches)...)...)
	if l == nil && err == nil {
		err = fmt.Errorf("there is %w %s", ErrNoLoop, id)
	}
	return l, err
}

// ownFirst puts the branches that `start --item` made before any that carry a copy.
func ownFirst(branches []gitstate.Branch) []gitstate.Branch {
	own := func(b gitstate.Branch) bool { return strings.HasSuffix(b.Name, itemBranch("")) }
	others := slices.DeleteFunc(slices.Clone(branches), own)
	return append(slices.DeleteFunc(branches, func(b gitstate.Branch) bool { return !own(b) }), others...)
}

// Items returns every work item, each as Find would.
func (p *Project) Items(ctx context.Context) ([]*Loop, error) {
	branches, err := p.Repo.Branches(ctx)
	if err != nil {
		return nil, err
	}
	cache := openCache[[]record.LoopID](p, "items", p.Root(), string(p.Base.Tip.Tree))
	defer cache.save()
	onBase, err := p.itemsIn(cache, "", p.Base.Tip.Tree)
	if err != nil {
		return nil, err
	}
	items := map[record.LoopID]*Loop{}
	for _, b := range append([]gitstate.Branch{p.Head, p.Base}, ownFirst(branches)...) {
		ids, err := p.itemsIn(cache, p.Base.Tip.Tree, b.Tip.Tree)
		if err != nil {
			return nil, err
		}
		if b.Ref == p.Head.Ref || b.Ref == p.Base.Ref {
			ids = slices.Concat(ids, onBase)
		}
		var on *Loop
		for _, id := range ids {
			if has, err := p.Has(b.Tip.Tree, id); err != nil {
				return nil, err
			} else if !has || items[id] != nil {
				continue
			}
			if on == nil {
				if on, err = p.LoopOn(ctx, b, p.Base); fault.KindOf(err) == fault.Held {
					break // The listing of PR loops says why.
				} else if err != nil {
					return nil, err
				}
			}
			if items[id], err = on.visit(id); err != nil {
				return nil, err
			}
			items[id].item.listed = true
		}
	}
	return slices.SortedFunc(maps.Values(items), func(a, b *Loop) int { return strings.Compare(string(a.ID), string(b.ID)) }), nil
}

// itemsIn lists the work items in a tree whose directories differ from those in base.
func (p *Project) itemsIn(cache *cache[[]record.LoopID], base, tree record.ObjectID) ([]record.LoopID, error) {
	key := string(base + ":" + tree)
	if _, known := cache.used.Entries[key]; known || cache.has(key) {
		return cache.get(key), nil
	}
	var ids []record.LoopID
	var err error
	if base == "" {
		ids, err = p.allItemsIn(tree)
	} else {
		var added record.Change
		added, err = p.Repo.Added(base, tree, p.Root())
		for _, f := range added {
			if id, ok := record.LoopAt(p.Root(), f.Path); ok && id.IsItem() {
				ids = append(ids, id)
			}
		}
	}
	if err == nil {
		cache.put(key, ids)
	}
	return ids, err
}

func (p *Project) allItemsIn(tree record.ObjectID) ([]record.LoopID, error) {
	dirs, err := p.itemDirs(tree)
	if err != nil {
		return nil, err
	}
	trees := make([]record.ObjectID, len(dirs))
	for i, dir := range dirs {
		trees[i] = dir.tree
	}
	var ids []record.LoopID
	err = p.Repo.WalkAll(trees, func(i int, file string, _ gitstate.Entry) bool {
		if file == record.FileGraphState {
			ids = append(ids, record.LoopID(dirs[i].name))
		}
		return false
	})
	return ids, err
}

// JudgeAll applies judge to each handle. Work items go side by side, unless serial is set.
func JudgeAll(loops []*Loop, serial bool, judge func(*Loop) (*View, error)) ([]*View, []error) {
	views, errs := make([]*View, len(loops)), make([]error, len(loops))
	var group errgroup.Group
	// More than the cores, so that git always has a request in hand.
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, l := range loops {
		run := func() error {
			views[i], errs[i] = judge(l)
			return nil
		}
		if serial || !l.IsItem() {
			_ = run()
		} else {
			group.Go(run)
		}
	}
	_ = group.Wait() // Each error is in errs.
	return views, errs
}

// withItems adds the work items to a listing. One that is finished on the target counts as landed.
func (p *Project) withItems(ctx context.Context, lines []LoopResult) ([]LoopResult, error) {
	items, err := p.Items(ctx)
	views, errs := JudgeAll(items, false, func(l *Loop) (*View, error) { return l.Load(ctx) })
	for i, v := range views {
		if errs[i] != nil {
			line := unreadable(items[i].ID, items[i].Branch.Name, errs[i])
			line.Graph, line.Node = record.WorkItemLoop, machine.GraphOf(record.WorkItemLoop).Start
			lines = append(lines, line)
			continue
		}
		line := v.Line()
		line.Landed = (v.Done() || v.State == record.Discontinued) && items[i].item.visiting
		lines = append(lines, line)
	}
	return lines, err
}

// judgeItemMerge gives the verdict on a work item's own branch. On any other,
// the item's own verdict stands, and says nothing for the branch's change.
func (l *Loop) judgeItemMerge(ctx context.Context, v *View) error {
	if !l.item.asked && slices.ContainsFunc(v.Snapshot.Attested, grants) {
		l.item.checking = true
		signed, err := l.Load(ctx)
		if err != nil {
			return err
		}
		*v = *signed
		v.Notes = append(v.Notes, "GitHub was not asked, so the approvals given there do not count")
	}
	switch {
	case l.item.listed && v.State == record.Discontinued:
		v.Status = machine.Pass // Nothing is owed on it, and nothing is merged by a listing.
	case l.item.listed:
	case !l.item.visiting:
		if v.Verdict = machine.Mergeable(v.Position); v.Status != machine.Pass && v.Step.Command == "" {
			v.Step = machine.Step{Actor: machine.Human, Command: v.Snapshot.Command("check --recompute")}
		}
	case v.Status == machine.Pass && (len(v.Snapshot.Diff) > 0 || l.Branch.Tip.ID != l.Head.Tip.ID):
		v.Verdict = machine.Verdict{Status: machine.Held, Reason: fmt.Sprintf("%s is complete, and gives no verdict on %s", l.ID, describe(l.Head))}
		v.Step = machine.Step{Actor: machine.Human, Command: l.program + " check"}
	}
	return nil
}

// itemWritable refuses to move a work item from inside one of its PR loops, or any other's.
func (l *Loop) itemWritable() error {
	if l.item.host == "" {
		return nil
	}
	return fault.Heldf("this branch belongs to %s, and a PR loop never moves a work item; run git switch %s first", l.item.host, l.Target.Name)
}
