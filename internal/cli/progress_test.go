package cli

import (
	"bufio"
	"regexp"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestTheLiveViewSaysHowALaneIsDoing(t *testing.T) {
	t.Setenv("TERM", "xterm")
	var screen strings.Builder
	live := newProgress(&printer{out: bufio.NewWriter(&screen), width: 120, height: 24})
	attempt := load.Attempt{Number: 2, Why: "test failed", Spent: &record.Totals{CostUSD: new(0.42)}}
	live.show(load.Event{Loop: "p/a", Attempt: &attempt})
	live.show(load.Event{Loop: "p/a", Task: "builder"})
	live.show(load.Event{Loop: "p/a", Task: "builder", Said: "go \x1b[2Jtest"})
	live.draw()
	live.stop()
	want := regexp.MustCompile(`builder  \w+  attempt 2 \(test failed\)  \$0\.42  go test\n`)
	if !want.MatchString(screen.String()) {
		t.Errorf("it drew %q", screen.String())
	}
}
