package gating

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// onMerge runs some of a loop's gates on opts.Merged. The rows stand in for the head's, so they name its tree.
func onMerge(ctx context.Context, v *load.View, ids []record.GateID, opts Options) ([]gates.Row, error) {
	head, l := v.Snapshot, opts.Merged
	diff, err := l.Repo.Diff(l.MergeBase.Tree, l.Branch.Tip.Tree)
	if err != nil {
		return nil, err
	}
	earlier, ranOnMerge := &record.Gates{}, &record.Gates{Rows: opts.RanOnMerge}
	s := &verdict.Snapshot{Gates: head.Gates, Change: diff.Without(l.Scope()), Bundle: &record.Bundle{Gates: earlier}}
	if s.Tree, err = l.Repo.TreeDigest(l.Branch.Tip.Tree, l.Scope()); err != nil {
		return nil, err
	}
	for _, row := range head.Current().Gates.Rows {
		// The target may have mended what failed on the head alone, and that is not flakiness.
		if row.Result != record.Fail || ranOnMerge.Row(row.ID) != nil {
			row.Tree = s.Tree
			earlier.Rows = append(earlier.Rows, row)
		}
	}
	rows, err := onHead(ctx, l, s, ids, opts)
	for i := range rows {
		rows[i].Tree, rows[i].Inputs = head.Tree, ""
	}
	return rows, err
}
