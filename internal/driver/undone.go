package driver

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// A local merge can be undone, or never pushed, and the ledger cannot take its
// note back. So that note says how a loop landed, and only the target says whether.

// standing returns the report that says where a loop stands, or nil. While the
// target lacks a loop, the note of its local merge counts as one of an open loop.
func (p *Project) standing(id record.LoopID) (*ledger.Report, error) {
	ledger, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	report, err := ledger.Standing(id)
	if report == nil || !report.MergedLocally() {
		return report, err
	}
	if landed, err := p.Has(p.Base.Tip.Tree, id); landed || err != nil {
		return report, err
	}
	reports, err := ledger.Reports(id)
	if err != nil {
		return nil, err
	}
	if report = reports[len(reports)-1]; report.MergedLocally() {
		report.Event, report.Merge = record.EventOpen, nil
	}
	return report, nil
}

// withoutUndone drops the loops that only the note of a local merge has.
func (p *Project) withoutUndone(loops []storedLoop, onTarget map[record.LoopID]bool) ([]storedLoop, error) {
	absent := slices.DeleteFunc(slices.Clone(loops), func(l storedLoop) bool { return l.merge == "" || onTarget[l.id] })
	merges, err := p.readMerges(absent)
	if err != nil {
		return nil, err
	}
	undone := map[record.LoopID]bool{}
	for i, merge := range merges {
		undone[absent[i].id] = merge.MergedLocally()
	}
	return slices.DeleteFunc(loops, func(l storedLoop) bool { return undone[l.id] }), nil
}
