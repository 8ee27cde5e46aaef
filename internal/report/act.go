package report

import (
	"context"
	"slices"
	"time"

	"github.com/git-pdca/gh-pdca/internal/act"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// These bound Act's lists on the page; `act --all` has the rest.
const (
	maxSignals    = 25
	maxCandidates = 100
)

// Act is the start of each of Act's lists, and their whole lengths.
type Act struct {
	*act.Report
	SignalCount    int `json:"signal_count"`
	CandidateCount int `json:"candidate_count"`
	UncoveredCount int `json:"uncovered_count"`

	// seen has the signals of each loop.
	seen map[record.LoopID][]record.SignalID
}

// study returns what Act sees.
func study(ctx context.Context, p *load.Project, open load.OpenLoops) (*Act, error) {
	history, err := act.LoadBeside(ctx, p, open)
	if err != nil {
		return nil, err
	}
	r := history.Report(time.Time{})
	a := &Act{
		Report:         r,
		SignalCount:    len(r.Signals),
		CandidateCount: len(r.Candidates),
		UncoveredCount: len(r.Uncovered),
		seen:           history.SignalsByLoop(),
	}
	r.Signals, r.Candidates = first(r.Signals, maxSignals), first(r.Candidates, maxCandidates)
	r.Uncovered = first(r.Uncovered, 1)
	return a, nil
}

// markSignals tells each loop which of the signals were seen in it.
func (a *Act) markSignals(loops []*Loop) {
	for _, loop := range loops {
		for i, signal := range a.Signals {
			if slices.Contains(a.seen[loop.ID], signal.ID) {
				loop.Signals = append(loop.Signals, i)
			}
		}
	}
}

// first returns at most n of all.
func first[T any](all []T, n int) []T { return all[:min(len(all), n)] }
