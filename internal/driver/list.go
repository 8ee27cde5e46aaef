package driver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// List lists the open loops and the work items, and then the landed loops.
func (p *Project) List(ctx context.Context) ([]LoopResult, error) {
	var (
		open, landed []LoopResult
		group        errgroup.Group
	)
	group.Go(func() (err error) { open, err = p.listUnlanded(ctx); return err })
	group.Go(func() (err error) { landed, err = p.ListLanded(ctx); return err })
	err := group.Wait()
	return append(open, withoutResumed(landed, open)...), err
}

// listUnlanded lists the items last, when the branches' directories have been compared.
func (p *Project) listUnlanded(ctx context.Context) ([]LoopResult, error) {
	branches, err := p.Repo.Branches(ctx)
	if err != nil {
		return nil, err
	}
	open, err := p.listOpen(ctx, branches)
	if err != nil {
		return nil, err
	}
	items, err := p.listItems(ctx, branches)
	return append(open, items...), err
}

// listOpen lists the open loops by id.
func (p *Project) listOpen(ctx context.Context, branches []gitstate.Branch) ([]LoopResult, error) {
	// A line depends on its branch, and on these.
	shared := []string{p.program, p.Base.Name, string(p.Base.Tip.ID), string(p.PolicyTree)}
	ledger, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	shared = append(shared, fmt.Sprint(ledger.Commits()))
	key := func(b gitstate.Branch) string {
		return b.Ref + " " + string(b.Tip.ID) + strconv.FormatBool(b.Ref == p.Head.Ref)
	}
	cache := gitstate.OpenCache[[]LoopResult](p.Repo, "open", shared...)
	unknown := slices.DeleteFunc(slices.Clone(branches), func(b gitstate.Branch) bool { return cache.Has(key(b)) })
	open, err := loadOpen(ctx, p, unknown, (*View).Line)
	if err != nil {
		return nil, err
	}
	for _, b := range unknown {
		cache.Put(key(b), nil)
	}
	var lines []LoopResult
	for _, o := range open {
		if o.err == nil {
			cache.Put(key(o.Branch), []LoopResult{o.kept})
			continue
		}
		// A failure may pass, so it is not kept.
		cache.Drop(key(o.Branch))
		lines = append(lines, unreadable(o.Loops[0], o.Name, o.err))
	}
	var keys []string
	for _, b := range branches {
		keys = append(keys, key(b))
		lines = append(lines, cache.Get(key(b))...)
	}
	cache.Save(keys...)
	slices.SortStableFunc(lines, func(a, b LoopResult) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), p.rank(a.Branch, a.ID)-p.rank(b.Branch, b.ID))
	})
	return slices.CompactFunc(lines, func(a, b LoopResult) bool { return a.ID == b.ID }), nil
}

func unreadable(id record.LoopID, branch string, err error) LoopResult {
	return LoopResult{
		ID: id, Graph: record.PRLoop, State: record.Unplanned, Node: verdict.NodePlanning, Branch: branch,
		Status: verdict.Held, Reason: err.Error(), Next: NextResult{Actor: verdict.Human},
	}
}

// ListLanded lists the loops on the target.
func (p *Project) ListLanded(ctx context.Context) ([]LoopResult, error) {
	return Survey[LoopResult]{
		Name: "landed",
		// No finding of such a loop is open, and its attempt counts the files.
		Reading: Reading{OfAccepted: func(name string) bool { return name == record.FileAttempt }},
		Sum:     func(v *View, _ record.Files) LoopResult { return v.Line() },
	}.Run(ctx, p)
}

// Queue lists the loops that wait for a person's decision, cheapest first:
// fewest open findings, then fewest files.
func (p *Project) Queue(ctx context.Context) ([]LoopResult, error) {
	lines, err := p.listUnlanded(ctx)
	lines = slices.DeleteFunc(lines, func(r LoopResult) bool { return r.State != record.AwaitingSignoff && r.Node != verdict.NodeEscalated })
	slices.SortStableFunc(lines, func(a, b LoopResult) int {
		return cmp.Or(a.OpenFindings-b.OpenFindings, a.ChangedFiles-b.ChangedFiles)
	})
	return lines, err
}
