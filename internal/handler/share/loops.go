package share

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/load"
)

// ReportLoops tells our copy of the ledger what is new of some open loops.
func ReportLoops(ctx context.Context, views []*load.View) error {
	for _, v := range views {
		v.Loop.Project.ForgetLedger()
		if err := reportIfNews(ctx, v); err != nil {
			return err
		}
	}
	return nil
}
