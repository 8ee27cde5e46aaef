// Package list lists loops and work items, a line each.
package list

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/survey"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// All lists the open loops and the work items, and then the landed loops.
func All(ctx context.Context, p *load.Project) ([]output.Loop, error) {
	var (
		open, landed []output.Loop
		group        errgroup.Group
	)
	group.Go(func() (err error) { open, err = listUnlanded(ctx, p); return err })
	group.Go(func() (err error) { landed, err = Landed(ctx, p); return err })
	err := group.Wait()
	return append(open, withoutResumed(landed, open)...), err
}

// Landed lists the loops on the target.
func Landed(ctx context.Context, p *load.Project) ([]output.Loop, error) {
	return survey.Question[output.Loop]{
		Name: "landed",
		// No finding of such a loop is open, and its attempt counts the files.
		Reading: survey.Reading{OfAccepted: func(name string) bool { return name == record.FileAttempt }},
		Sum:     func(v *load.View, _ record.Files) output.Loop { return v.Line() },
	}.Run(ctx, p)
}

// listUnlanded lists the open loops, then the work items, which reuse the comparisons of the branches' directories.
func listUnlanded(ctx context.Context, p *load.Project) ([]output.Loop, error) {
	branches, err := p.LatestBranches(ctx)
	if err != nil {
		return nil, err
	}
	open, err := listOpen(ctx, p, branches)
	if err != nil {
		return nil, err
	}
	items, err := listItems(ctx, p, branches)
	if err != nil {
		return nil, err
	}
	return withActivity(p, append(open, items...))
}

// listOpen lists the open loops by id.
func listOpen(ctx context.Context, p *load.Project, branches []gitstate.Branch) ([]output.Loop, error) {
	// A line depends on its branch, and on these.
	shared := []string{p.Program, p.Base.Name, string(p.Base.Tip.ID), string(p.PolicyTree)}
	ledger, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	fetched, err := p.FetchedKey(ctx)
	if err != nil {
		return nil, err
	}
	shared = append(shared, fmt.Sprint(ledger.Commits()), fetched)
	key := func(b gitstate.Branch) string {
		return b.Ref + " " + string(b.Tip.ID) + strconv.FormatBool(b.Ref == p.Head.Ref)
	}
	cache := gitstate.OpenCache[[]output.Loop](p.Repo, "open", shared...)
	unknown := slices.DeleteFunc(slices.Clone(branches), func(b gitstate.Branch) bool { return cache.Has(key(b)) })
	open, err := load.LoadOpen(ctx, p, unknown, (*load.View).Line)
	if err != nil {
		return nil, err
	}
	for _, b := range unknown {
		cache.Put(key(b), nil)
	}
	var lines []output.Loop
	for _, o := range open {
		if o.Err == nil {
			cache.Put(key(o.Branch), []output.Loop{o.Kept})
			continue
		}
		// A failure may pass, so it is not kept.
		cache.Drop(key(o.Branch))
		lines = append(lines, unreadable(o.Loops[0], o.Name, o.Err))
	}
	var keys []string
	for _, b := range branches {
		keys = append(keys, key(b))
		lines = append(lines, cache.Get(key(b))...)
	}
	cache.Save(keys...)
	slices.SortStableFunc(lines, func(a, b output.Loop) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), p.Rank(a.Branch, a.ID)-p.Rank(b.Branch, b.ID))
	})
	return slices.CompactFunc(lines, func(a, b output.Loop) bool { return a.ID == b.ID }), nil
}

// listItems lists the work items.
func listItems(ctx context.Context, p *load.Project, branches []gitstate.Branch) (lines []output.Loop, _ error) {
	items, err := p.ItemsOn(ctx, branches)
	views, errs := load.Each(items, load.Workers(), func(l *load.Loop) (*load.View, error) { return l.Load(ctx) })
	for i, v := range views {
		lines = append(lines, itemLine(items[i], v, errs[i]))
	}
	return lines, err
}

// withoutResumed drops the imported loops that have been started again.
func withoutResumed(history, open []output.Loop) []output.Loop {
	ids := make(map[record.LoopID]bool, len(open))
	for _, r := range open {
		ids[r.ID] = true
	}
	return slices.DeleteFunc(history, func(r output.Loop) bool { return r.Imported && ids[r.ID] })
}

// unreadable is the line of a loop that cannot be loaded.
func unreadable(id record.LoopID, branch string, err error) output.Loop {
	return output.Loop{
		ID: id, Graph: record.PRLoop, State: record.Unplanned, Node: verdict.NodePlanning, Branch: branch,
		Status: verdict.Held, Reason: err.Error(), Next: output.Next{Actor: verdict.Human},
	}
}
