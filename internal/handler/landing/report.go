package landing

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/share"
	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Report reports the loops that a local merge has just put on the default
// branch, whose tip was before, and returns the reports. It uses no network,
// and leaves alone the loops that a pull brought.
func Report(ctx context.Context, p *load.Project, before record.ObjectID) ([]record.Report, error) {
	if p.Head.Name != p.Default.Name {
		return nil, nil
	}
	allCameTogether := func(record.LoopID, record.ObjectID) bool { return true }
	landings, err := incoming(ctx, p, before, p.Head.Tip.ID, allCameTogether)
	if err != nil {
		return nil, err
	}
	if landings, err = unsettled(ctx, p, landings); err != nil {
		return nil, err
	}
	var reports []record.Report
	for _, l := range landings {
		report, err := note(ctx, p, l)
		if err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// note puts one landing in the ledger.
func note(ctx context.Context, p *load.Project, l history.Landing) (report record.Report, _ error) {
	commits, err := p.Repo.Commits([]record.ObjectID{l.Base, l.Head})
	if err != nil {
		return report, err
	}
	base, head := gitstate.Branch{Name: p.Default.Name, Tip: commits[0]}, gitstate.Branch{Tip: commits[1]}
	v, err := p.Handle(verdict.OpenLoop, l.Loop, head, base, base.Tip).Load(ctx)
	if err != nil {
		return report, err
	}
	if report, err = share.Describe(v, record.ByCLI); err != nil {
		return report, err
	}
	by, err := p.Repo.Identity(ctx)
	if err != nil {
		return report, err
	}
	report.State, report.Node, report.Reason, report.Accepted = l.State, l.Node, l.Reason, l.Standing.Passes()
	share.MarkMerged(&report, record.Note{By: by, At: report.At}, p.Head.Tip, l.NeverPassed)
	return report, share.Add(ctx, p, report, v.Records)
}
