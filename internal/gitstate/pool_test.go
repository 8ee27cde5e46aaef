package gitstate

import (
	"os"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestAPooledWorktreeHasOneOwnerAndComesBackClean(t *testing.T) {
	r := emptyRepo(t)
	commit := ok(r.WriteCommit(t.Context(), treeOf(t, r, "", record.Files{"a": []byte("a")}), nil, "first"))
	lease := func() *Worktree {
		w := ok(r.Lease(t.Context(), "test", commit.ID))
		t.Cleanup(func() { _ = w.Release() })
		return w
	}
	first, second := lease(), lease()
	if first.Top == second.Top {
		t.Fatalf("two owners share %s", first.Top)
	}
	for _, file := range []string{"a", "untracked"} {
		if err := os.WriteFile(first.Path(file), []byte("left behind"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if err := first.Release(); err != nil {
		t.Fatal(err)
	}
	if third := lease(); third.Top != first.Top || !ok(third.IsClean(t.Context())) {
		t.Errorf("got %s with the edits %q, want %s clean", third.Top, ok(third.Edits(t.Context())), first.Top)
	}
}
