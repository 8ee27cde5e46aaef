package landing

import (
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/share"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Report reports the loops that a local merge has just put on the default
// branch, whose tip was before, and returns the reports. It uses no network,
// and leaves alone the loops that a pull brought.
func Report(ctx context.Context, p *load.Project, before record.ObjectID) ([]record.Report, error) {
	if p.Head.Name != p.Default.Name {
		return nil, nil
	}
	was := gitstate.Branch{Name: p.Default.Name}
	var err error
	if was.Tip, err = p.Repo.Commit(before); err != nil {
		return nil, err
	}
	// A change cannot choose the judge of its own merge.
	then, err := p.On(p.Head, was, was)
	if err != nil {
		return nil, err
	}
	f := &finder{Project: then}
	views, err := f.list(ctx, before, p.Head.Tip.ID)
	if err != nil {
		return nil, err
	}
	if len(views) == 0 {
		return nil, nil
	}
	by, err := p.Repo.Identity(ctx)
	if err != nil {
		return nil, err
	}
	var reports []record.Report
	for _, v := range slices.DeleteFunc(views, func(v *load.View) bool { return !share.Reportable(v) }) {
		report, err := share.Describe(v, record.ByCLI)
		if err != nil {
			return nil, err
		}
		share.MarkMerged(v, &report, record.Note{By: by, At: report.At}, p.Head.Tip)
		if err := share.Add(ctx, p, report, v.Records); err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}
