package gitstate

import "testing"

func TestOnlyMoves(t *testing.T) {
	for why, want := range map[string]bool{
		"commit: Fast-forward the clock":                  false,
		"commit (amend): x":                               false,
		"rebase (pick): x":                                false,
		"pull --rebase (pick): x":                         false,
		"merge main: Merge made by the 'ort' strategy.":   false,
		"pdca(fix): start":                                false,
		"":                                                true,
		"checkout: moving from main to x":                 true,
		"branch: Created from refs/remotes/origin/x":      true,
		"fetch origin pull/1/head:pr: storing ref":        true,
		"pull: Fast-forward":                              true,
		"merge origin/x: Fast-forward":                    true,
		"pull --rebase (start): checkout 1234":            true,
		"rebase (finish): refs/heads/x onto 1234":         true,
		"reset: moving to origin/x":                       true,
		"clone: from https://example.com/acme/widget.git": true,
	} {
		if got := onlyMoves(why); got != want {
			t.Errorf("onlyMoves(%q) = %v", why, got)
		}
	}
}
