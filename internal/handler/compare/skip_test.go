package compare

import (
	"slices"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestNoPathIsSkippedThatHasCodeBelowIt(t *testing.T) {
	brief := record.FileChange{Path: "loop/brief.md"}
	for code, wantExact := range map[string]bool{
		"src/main.go":           true,
		"loop/brief.md.go":      true,
		"loop/brief.md/main.go": false,
	} {
		change := record.Change{{Path: code}}
		paths, exact := pathsToSkip(append(record.Change{brief}, change...), change)
		if exact != wantExact || exact && !slices.Equal(paths, []string{brief.Path}) {
			t.Errorf("beside %s: skipped %v, exact %t", code, paths, exact)
		}
	}
}
