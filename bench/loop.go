package main

import (
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func oneLoop(r *repo, where string, bound float64) {
	r.compare("`status ID`"+where, timing{cmd: "git-pdca status fix"}, revParse, bound)
	r.compare("`check`"+where, timing{cmd: "git-pdca check"}, revParse, bound)
	r.compare("`next` with nothing to do"+where, timing{cmd: "git-pdca next"}, revParse, bound)
}

func listing(b *bench) {
	const cold = "rm -rf .git/pdca/cache"
	r := b.large()
	for _, command := range []string{"status --json", "queue"} {
		r.compare("`"+command+"`, large, warm", timing{cmd: "git-pdca " + command}, lsTree, 2)
	}
	r.compare("`queue`, large, cold", timing{cmd: "git-pdca queue", prepare: cold}, lsTree, 10)

	ledger := r.run("git", "rev-parse", record.LedgerBranch)
	for _, prefix := range []string{gitstate.Heads, gitstate.Origin} {
		r.run("git", "update-ref", "-d", prefix+record.LedgerBranch)
		defer r.run("git", "update-ref", prefix+record.LedgerBranch, ledger)
	}
	r.compare("`status --json`, large with no ledger, warm", timing{cmd: "git-pdca status --json"}, lsTree, 2)
}

func noisyGate(b *bench) {
	r := b.repo("noisy",
		"[[gates.checks]]\nid = \"noisy\"\ncmd = \"yes 'a line of test output' | head -c 200000000\"\n",
		func(*repo) {})
	b.limit("Peak memory under a gate that prints 200 MB", r.peakMB("gates", "--no-cache"), 50, "MB")
}
