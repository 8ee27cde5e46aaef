package main

import (
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
)

// merge-queue on makes main take merges only from a queue, and merge-queue land N merges what git pdca put there.
func scriptMergeQueue(ts *testscript.TestScript, _ bool, args []string) {
	repo := githubtest.ScriptRepo(ts)
	if args[0] == "on" {
		repo.UseQueue()
		return
	}
	group := repo.Pull(scriptNumber(ts, args[1])).Group()
	if group == nil {
		ts.Fatalf("pull request %s is not in the merge queue", args[1])
	}
	ts.Check(group.Land())
}

func init() { scriptCommands["merge-queue"] = scriptMergeQueue }
