package gates

import (
	"io"
	"slices"
	"testing"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/hunk"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestHunksPastTheDeadlineAreNamedAndNotTried(t *testing.T) {
	hunks := []hunk.Hunk{{File: record.FileChange{Path: "a", New: "1"}}, {File: record.FileChange{Path: "b", Old: "2"}}}
	late := newTrials(&session{}, Job{Gate: config.NewGate("hunks", "true")}, hunks, io.Discard)
	late.deadline = time.Now()
	verdicts, err := late.search(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	o := judgeHunks(hunks, verdicts)
	if o.result != record.Unverifiable || !slices.Equal(verdicts, []hunk.Verdict{hunk.Unreached, hunk.Unreached}) {
		t.Errorf("got %s: %s", o.result, o.evidence)
	}
}
