package main

import (
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-pdca/gh-pdca/internal/buildinfo"
	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
)

func init() {
	scriptCommands["github"] = githubtest.Script
	scriptCommands["hosted"] = scriptHosted
	scriptPrograms["gh-pdca"] = main
	scriptPrograms["released-pdca"] = func() {
		buildinfo.Repository, buildinfo.Version = "acme/gh-pdca", "v2.0.0"
		buildinfo.Commit = "0123456789abcdef0123456789abcdef01234567"
		main()
	}
}

// hosted [OWNER/REPO] is repo, pushed to a fake GitHub as origin. The script
// then acts as OWNER. The default is acme/app.
func scriptHosted(ts *testscript.TestScript, _ bool, args []string) {
	scriptRepo(ts, nil)
	githubtest.Script(ts, false, []string{"repo", append(args, "acme/app")[0]})
	scriptGit(ts, []string{"remote", "add", "origin", ts.Getenv("REMOTE")})
	scriptGit(ts, []string{"push", "-q", "-u", "origin", "main"})
	scriptGit(ts, []string{"remote", "set-head", "origin", "main"})
}
