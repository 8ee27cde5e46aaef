package main

import "fmt"

// logRaw is the yardstick for reading all of history: what git needs to say what each commit changed.
const logRaw = "git log --first-parent --raw"

// auditHistory times the commands that judge every landing, with no cache, and a read of one landed loop.
func auditHistory(b *bench) {
	const cold = "rm -rf .git/pdca/cache"
	r := b.large()
	// The commits that add the files and change the signers have no loop, so audit exits 1.
	const tally = `git-pdca audit --jq '[.commits[] | select(.standing == "accepted")] | length'; true`
	if accepted := r.run("sh", "-c", tally); accepted != "10000" {
		panic("audit accepts this many commits: " + accepted)
	}
	yardstick := r.median(timing{cmd: logRaw + " main", runs: 3})
	for _, c := range []struct {
		command string
		exit    int
	}{{"audit", 1}, {"status", 0}, {"act", 0}} {
		took := r.median(timing{cmd: "git-pdca " + c.command + " --json", exit: c.exit, prepare: cold, runs: 3})
		r.ratio(fmt.Sprintf("`%s --json`, large, cold", c.command), took, "`"+logRaw+"`", yardstick, 2)
		r.run("rm", "-rf", ".git/pdca/cache")
		b.limit(fmt.Sprintf("Peak memory of `%s --json`, large, cold", c.command),
			r.peakMBExiting(c.exit, c.command, "--json"), 200, "MB")
	}
	r.compare("`status ID` of the newest landed loop, large", timing{cmd: "git-pdca status fix-09999"}, revParse, 0)
	r.compare("`status ID` of the oldest landed loop, large", timing{cmd: "git-pdca status fix-00000"}, revParse, 0)
}
