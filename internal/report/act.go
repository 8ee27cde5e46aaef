package report

import (
	"context"
	"slices"
	"time"

	"github.com/git-pdca/gh-pdca/internal/act"
	"github.com/git-pdca/gh-pdca/internal/load"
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
}

// study returns what Act sees, and tells each loop which of the signals were seen in it.
func study(ctx context.Context, p *load.Project, loops []*Loop) (*Act, error) {
	history, err := act.Load(ctx, p)
	if err != nil {
		return nil, err
	}
	r := history.Report(time.Time{})
	a := &Act{
		Report:         r,
		SignalCount:    len(r.Signals),
		CandidateCount: len(r.Candidates),
		UncoveredCount: len(r.Uncovered),
	}
	r.Signals, r.Candidates = first(r.Signals, maxSignals), first(r.Candidates, maxCandidates)
	r.Uncovered = first(r.Uncovered, 1)
	seen := history.SignalsByLoop()
	for _, loop := range loops {
		for i, signal := range r.Signals {
			if slices.Contains(seen[loop.ID], signal.ID) {
				loop.Signals = append(loop.Signals, i)
			}
		}
	}
	return a, nil
}

// first returns at most n of all.
func first[T any](all []T, n int) []T { return all[:min(len(all), n)] }
