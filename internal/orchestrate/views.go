package orchestrate

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// latestViews holds where the lanes left each loop. It is safe for concurrent use.
type latestViews struct {
	mu   sync.Mutex
	byID map[record.LoopID]*load.View
}

// Store replaces a loop's view.
func (l *latestViews) Store(id record.LoopID, v *load.View) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byID == nil {
		l.byID = map[record.LoopID]*load.View{}
	}
	l.byID[id] = v
}

// All returns the views in the order of their ids.
func (l *latestViews) All() []*load.View {
	l.mu.Lock()
	defer l.mu.Unlock()
	inOrder := func(a, b *load.View) int { return cmp.Compare(a.Loop.ID, b.Loop.ID) }
	return slices.SortedFunc(maps.Values(l.byID), inOrder)
}
