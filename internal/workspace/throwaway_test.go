package workspace

import (
	"testing"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestAThrowawayIsASoundRepositoryOfTwoCommitsAfterEachReset(t *testing.T) {
	r := emptyRepo(t)
	treeWith := func(text string) record.ObjectID {
		var edit gitstate.Edit
		edit.Put("", record.Files{"file": []byte(text)})
		return ok(r.WriteTree(t.Context(), "", &edit))
	}
	throwaway := ok(TakeThrowaway(t.Context(), r, treeWith("old\n"), treeWith("new\n")))
	t.Cleanup(func() { _ = throwaway.Release() })
	git := gitcmd.Git{Dir: throwaway.Dir}
	for range 2 {
		ok(git.Output(t.Context(), "fsck", "--strict"))
		log := ok(git.Output(t.Context(), "log", "--format=%D: %s, %an %at"))
		if want := "HEAD -> change: The change, git pdca 946684800\nbase: The base, git pdca 946684800\n"; log != want {
			t.Errorf("the log is %q, want %q", log, want)
		}
		if status := ok(git.Output(t.Context(), "status", "--porcelain")); status != "" {
			t.Errorf("the checkout is not clean: %s", status)
		}
		ok(git.Output(t.Context(), "rm", "file"))
		ok(git.Output(t.Context(), "commit", "-m", "Its user's own"))
		if err := throwaway.Reset(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}
