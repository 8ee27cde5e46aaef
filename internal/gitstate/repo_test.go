package gitstate

import (
	"os"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func emptyRepo(t *testing.T) *Repo {
	t.Helper()
	dir := t.TempDir()
	if err := Init(t.Context(), dir, nil); err != nil {
		t.Fatal(err)
	}
	r := ok(OpenDir(t.Context(), dir))
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func TestRecommitKeepsTheAuthorAndTheDate(t *testing.T) {
	r := emptyRepo(t)
	for _, date := range []string{"@1700000000 +0545", "@1700000000 -0330", "@0 +0000"} {
		git := r.Git.WithEnv("GIT_AUTHOR_NAME=Zoë O'Neil", "GIT_AUTHOR_EMAIL=zoe@example.com", "GIT_AUTHOR_DATE="+date)
		first := ok(r.Resolve(ok(git.Line(t.Context(), "commit-tree", "-m", "Subject\n\nBody", string(EmptyTree)))))
		second := ok(r.Recommit(t.Context(), first, EmptyTree, first.ID))
		show := func(c Commit) string {
			return ok(r.Git.Output(t.Context(), "log", "-1", "--date=raw", "--format=%an %ae %ad %B", string(c.ID)))
		}
		if show(second) != show(first) {
			t.Errorf("got %q, want %q", show(second), show(first))
		}
	}
}

func TestACacheSavesTheKeysThatItIsToldToKeep(t *testing.T) {
	r := emptyRepo(t)
	cache := OpenCache[int](r, "test", "v1")
	cache.Put("kept", 1)
	cache.Put("stale", 2)
	cache.Save("kept", "absent")
	again := OpenCache[int](r, "test", "v1")
	if again.Get("kept") != 1 || again.Has("stale") || again.Has("absent") {
		t.Errorf("the cache holds %v", again.entries)
	}
	if OpenCache[int](r, "test", "v2").Has("kept") {
		t.Error("an entry outlived what it depends on")
	}
}
