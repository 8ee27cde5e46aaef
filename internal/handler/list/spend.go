package list

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Spends sums what runners have cost each plan or work item among lines that still has an open loop.
func Spends(ctx context.Context, p *load.Project, lines []output.Loop) ([]output.Spend, error) {
	groups := map[string][]output.Loop{}
	for _, line := range lines {
		if name, _, _ := strings.Cut(string(line.ID), "/"); line.ID != record.LoopID(name).PRLoop() && !line.Imported {
			groups[name] = append(groups[name], line)
		}
	}
	spends := []output.Spend{}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		if !slices.ContainsFunc(groups[name], func(r output.Loop) bool { return !r.Landed && r.Telemetry != nil }) {
			continue
		}
		spend := output.Spend{Name: name, Loops: len(groups[name])}
		for _, line := range groups[name] {
			totals, err := totalsOf(ctx, p, line)
			if err != nil {
				return nil, err
			}
			spend.Telemetry = spend.Telemetry.Plus(totals)
		}
		spends = append(spends, spend)
	}
	return spends, nil
}

// totalsOf reads the telemetry of a landed loop, which a listing leaves out.
func totalsOf(ctx context.Context, p *load.Project, line output.Loop) (*record.Totals, error) {
	if !line.Landed || line.Telemetry != nil {
		return line.Telemetry, nil
	}
	l, err := p.Find(ctx, line.ID)
	if err != nil {
		return nil, err
	}
	v, err := l.Load(ctx)
	if err != nil {
		return nil, err
	}
	return v.Snapshot.Bundle.Telemetry.Totals(), nil
}
