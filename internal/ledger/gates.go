package ledger

import (
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Gates returns the gates' rows in a report's bundle, or nil if it has none.
func (l *Ledger) Gates(report *Report) (*record.Gates, error) {
	data, err := l.repo.ReadFile(report.Tree, record.FileGates, record.MaxSize)
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	gates := &record.Gates{}
	if err := record.Decode(data, gates); err != nil {
		return nil, fmt.Errorf("read the gates that %s has of %s: %w", record.LedgerBranch, report.Loop.Short(), err)
	}
	return gates, nil
}
