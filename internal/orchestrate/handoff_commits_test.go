package orchestrate

import (
	"testing"

	"github.com/git-pdca/gh-pdca/internal/config"
)

func TestACommitFinishesOneTask(t *testing.T) {
	for _, c := range []struct {
		id   string
		only config.Globs
		want bool
	}{
		{"t1.2", nil, true},
		{"t1", nil, false},
		{"x", config.Globs{"src/a/[id].go", "src/b.go"}, true},
		{"x", config.Globs{"src/"}, true},
		{"x", config.Globs{"src/**/*.go"}, true},
		{"x", config.Globs{"**/*.go"}, true},
		{"x", config.Globs{"s{rc,pec}"}, true},
		{"t1.2", config.Globs{"src/b.go"}, false},
		{"x", config.Globs{"src", "docs"}, false},
	} {
		unused := indexCommits([]commit{{subject: "Finish T1.2.", files: []string{"src/a/[id].go", "src/b.go"}}})
		if first, second := unused.take(c.id, c.only), unused.take(c.id, c.only); first != c.want || second {
			t.Errorf("%s %q: got %t, then %t", c.id, c.only, first, second)
		}
	}
}
