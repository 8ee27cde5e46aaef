package hosted

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// rowsWhenCounted returns the gates' rows in the Action's first report that has a
// command among its decisions, or nil. A command cannot name the failure that its author
// saw, so that report stands for it. The ledger can only narrow a waiver this way, and never grant one.
func rowsWhenCounted(l *load.Loop, st verdict.Statement) (*record.Gates, error) {
	book, err := l.Project.Ledger()
	if err != nil {
		return nil, err
	}
	reports, err := book.Reports(l.ID)
	if err != nil {
		return nil, err
	}
	isCommand := func(d *record.Decision) bool { return d.URL == st.URL }
	for _, report := range reports {
		if report.Reporter == record.ByAction && slices.ContainsFunc(report.Attested, isCommand) {
			return book.Gates(report)
		}
	}
	return nil, nil
}
