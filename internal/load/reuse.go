package load

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// LatestUse returns the highest n for which first.Use(n) has begun, and at least 1. It looks at the
// target, the checkout and the branches that are named after the loop, since to open all would be slow.
func (p *Project) LatestUse(ctx context.Context, first record.LoopID) (int, error) {
	if first != first.Item().PRLoop() {
		return 1, nil // Among a work item's loops, task-2 is no later use of task.
	}
	branches, err := p.branches(ctx)
	if err != nil {
		return 0, err
	}
	trees := []record.ObjectID{p.Base.Tip.Tree, p.Head.Tip.Tree}
	for _, b := range branches {
		if record.NameFor(b.Name) == first.Item() || strings.HasPrefix(b.Name, first.Branch()+"-"+record.DefaultLoop) {
			trees = append(trees, b.Tip.Tree)
		}
	}
	return latestIn(p, first, trees...)
}

// latestIn is LatestUse among some trees.
func latestIn(p *Project, first record.LoopID, trees ...record.ObjectID) (int, error) {
	dirs, err := p.Repo.Subtrees(trees, path.Dir(first.Dir(p.Root())))
	if err != nil {
		return 0, err
	}
	latest := 1
	err = p.Repo.WalkAll(dirs, func(_ int, name string, _ gitstate.Entry) bool {
		latest = max(latest, (first.Item() + "/" + record.LoopID(name)).UseOf(first))
		return false
	})
	return latest, err
}

// findLatest is Find for a name as a person types it, which means the last loop to have it.
func findLatest(ctx context.Context, p *Project, name record.LoopID) (*Loop, error) {
	first := name.PRLoop()
	if !name.IsItem() {
		return p.Find(ctx, first)
	}
	l, err := p.Find(ctx, first)
	if err == nil && !l.Landed() && l.CheckedOut() {
		return l, nil
	}
	n, latestErr := p.LatestUse(ctx, first)
	if latestErr != nil {
		return nil, latestErr
	}
	if n == 1 {
		return l, err
	}
	p.Tell(Event{Text: fmt.Sprintf("the name %s was used before: this is %s, and the first was %[1]s@1",
		name, first.Use(n).Short())})
	return p.Find(ctx, first.Use(n))
}
