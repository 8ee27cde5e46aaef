package report

import (
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestAllot(t *testing.T) {
	// In the page a bare sheet takes 4,000 bytes, and a whole one 40,000.
	var all []sizes
	for _, id := range []record.LoopID{"other", "second", "first"} {
		all = append(
			all,
			sizes{Loop: id, Bare: Sheet{Data: make(packed, 3000)}, Whole: Sheet{Data: make(packed, 30_000)}},
		)
	}
	for room, want := range map[int][3]int{
		0:       {0, 0, 0},
		5000:    {4000, 0, 0},
		13_000:  {4000, 4000, 4000},
		45_000:  {40_000, 4000, 0},
		81_000:  {40_000, 40_000, 0},
		85_000:  {40_000, 40_000, 4000},
		121_000: {40_000, 40_000, 40_000},
	} {
		chosen := allot(all, []record.LoopID{"first", "second"}, room)
		got := [3]int{chosen["first"].Data.size(), chosen["second"].Data.size(), chosen["other"].Data.size()}
		if got != want || len(chosen) != len(all) {
			t.Errorf("with room for %d: got %v of %d sheets, want %v", room, got, len(chosen), want)
		}
	}
}
