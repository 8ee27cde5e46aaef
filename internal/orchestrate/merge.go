package orchestrate

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/land"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// merge lands each accepted loop before its dependents start. Here b needs a, and the target moved to N while
// a was built on M:
//
//	M---N  target         M---N---A'  target, after a is restacked, gated again and landed
//	 \                             \
//	  A  a                          B  b, which starts only now
//
// A loop is built on the target alone, never on work that has not landed. Package land does the rest.
type merge struct {
	*batch
	// landing lets one loop land at a time.
	landing sync.Mutex
}

func (m *merge) startPoint(_ context.Context, p *load.Project, j *job) (gitstate.Commit, error) {
	if own, ok := m.ownStartPoint(j); ok {
		return own, nil
	}
	return p.Base.Tip, nil
}

func (m *merge) finish(ctx context.Context, j *job) (bool, error) {
	if !j.view.Done() {
		return false, whyIncomplete(j)
	}
	if !j.asked {
		return false, fault.Heldf("it has not landed")
	}
	err := m.withLander(ctx, func(lander *land.Lander) error {
		judged, err := lander.Loop(ctx, j.id, j.view.Loop.Branch.Name)
		if judged != nil {
			j.view = judged
		}
		return err
	})
	if fault.KindOf(err) == fault.Held && j.view.Step().Action != "" {
		return false, errAgain // It is red on the target's tip, and a runner can mend that.
	}
	if err != nil {
		return false, err
	}
	if err := m.load(ctx, m.project(), j); err != nil {
		return false, err
	}
	if !j.landed() {
		return false, fmt.Errorf("it was merged, and %s does not show it; fetch, and run the command again",
			m.project().Base.Name)
	}
	return true, nil
}

// end lands the documents of each work item that has a loop on the target.
func (m *merge) end(ctx context.Context) (string, error) {
	var items []record.LoopID
	for _, id := range m.graph.Order() {
		if j := m.byID[id]; j.asked && j.landed() && !slices.Contains(items, id.Item()) {
			items = append(items, id.Item())
		}
	}
	outOfReach := !m.Fetch && !m.project().Base.IsLocal()
	if len(items) == 0 || outOfReach {
		return "", nil
	}
	return "", m.withLander(ctx, func(lander *land.Lander) error {
		for _, id := range items {
			if _, err := lander.Documents(ctx, id); err != nil {
				return fmt.Errorf("the documents of %s cannot land: %w", id.Short(), err)
			}
		}
		return nil
	})
}

// withLander does work as the only lane that lands, and then moves the run on to the target's new tip.
func (m *merge) withLander(ctx context.Context, work func(*land.Lander) error) error {
	m.landing.Lock()
	defer m.landing.Unlock()
	lander, err := land.New(ctx, m.project(), land.Options{Offline: !m.Fetch, Fetching: &m.network})
	if err != nil {
		return err
	}
	err = work(lander)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.current = lander.Project
	return err
}
