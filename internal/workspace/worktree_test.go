package workspace

import (
	"os"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestAPooledWorktreeHasOneOwnerAndComesBackClean(t *testing.T) {
	r := emptyRepo(t)
	var edit gitstate.Edit
	edit.Put("", record.Files{"a": []byte("a")})
	commit := ok(r.WriteScratchCommit(t.Context(), ok(r.WriteTree(t.Context(), "", &edit))))
	take := func() *Worktree {
		w := ok(Take(t.Context(), r, Request{Pool: "test", Commit: commit.ID}))
		t.Cleanup(func() { _ = w.Release() })
		return w
	}
	first, second := take(), take()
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
	third := take()
	edits := ok(gitcmd.Git{Dir: third.Top, Env: os.Environ()}.Output(t.Context(), "status", "--porcelain"))
	if third.Top != first.Top || edits != "" {
		t.Errorf("got %s with the edits %q, want %s clean", third.Top, edits, first.Top)
	}
}

func emptyRepo(t *testing.T) *gitstate.Repo {
	t.Helper()
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir := t.TempDir()
	if err := gitstate.Init(t.Context(), dir, nil); err != nil {
		t.Fatal(err)
	}
	r := ok(gitstate.OpenDir(t.Context(), dir))
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func ok[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}
