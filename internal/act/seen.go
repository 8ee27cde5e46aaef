package act

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// SignalsByLoop lists the signals that were seen in each loop, each once.
func (h *History) SignalsByLoop() map[record.LoopID][]record.SignalID {
	seen := map[record.LoopID][]record.SignalID{}
	for _, loop := range h.loops {
		for _, s := range loop.Sightings {
			if s.Signal != "" && !slices.Contains(seen[loop.ID], s.Signal) {
				seen[loop.ID] = append(seen[loop.ID], s.Signal)
			}
		}
	}
	return seen
}
