package config_test

import (
	"bytes"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/config"
)

// Whatever the old file says, ours stays valid, keeps its bytes, and gains nothing a second time.
func FuzzHarness(f *testing.F) {
	f.Add("[gates]\nhost_ci = ['x']\nchecks = [{id = 'a', cmd = 'b', label = \"x\\n[y]\"}]\n[driver]\nlanes = 3")
	f.Add(
		"[leaves.builder]\nmode = 'command'\nargv = ['x']\n[[leaves.advisory]]\nid = 'a.b'\nmode = 'command'\nfamily = 'codex'",
	)
	f.Fuzz(func(t *testing.T, old string) {
		move := func(ours []byte) []byte {
			h, err := config.ParseHarness([]byte(old))
			if err != nil {
				t.Skip()
			}
			merged, _, err := h.MoveTo(ours, func(string) bool { return false })
			if _, parseErr := config.Parse(merged); err != nil || parseErr != nil || !bytes.HasPrefix(merged, ours) {
				t.Fatalf("got %q, %v, %v", merged, err, parseErr)
			}
			return merged
		}
		if once := move([]byte("# ours")); !bytes.Equal(move(once), once) {
			t.Errorf("a second move changed %q", once)
		}
	})
}
