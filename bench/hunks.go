package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// untestedHunks times the search for the one hunk among 16 that no test notices, two trials at a time.
// The tests take a second whether they pass or fail.
func untestedHunks(b *bench) {
	const (
		hunks, untested = 16, 11
		config          = "[[gates.checks]]\nid = \"test\"\ncmd = \"sh tests/all.sh\"\n" +
			"[[gates.checks]]\nid = \"hunks\"\ncmd = \"sh tests/all.sh\"\nbuiltin = \"untested-hunks\"\n"
	)
	counter := filepath.Join(b.dir, "test-runs")
	before, after, tests := "", "", fmt.Sprintf("echo run >>'%s'\nsleep 1\n. ./lib.sh\n", counter)
	for i := range hunks {
		before += fmt.Sprintf("v%d=old\n: %d\n", i, i)
		after += fmt.Sprintf("v%d=new\n: %d\n", i, i)
		if i != untested {
			tests += fmt.Sprintf("test $v%d = new || exit 1\n", i)
		}
	}
	r := b.repo("hunks", config, func(r *repo) {
		r.commit("lib.sh", before)
		r.asClone()
		r.start("fix")
		r.commit("lib.sh", after)
		r.commit("tests/all.sh", tests)
		r.run("git", "tag", "built")
	})
	const afresh = "sh -c 'git reset -q --hard built && rm -rf .git/pdca/gates'"
	test := r.median(timing{cmd: "git-pdca gates test", prepare: afresh, runs: 3})
	check(os.Remove(counter))
	search := r.median(timing{cmd: "env GOMAXPROCS=2 git-pdca gates hunks", prepare: afresh, runs: 1})
	runs := strings.Count(string(must(os.ReadFile(counter))), "\n")

	found := r.run("git", "grep", "--text", "-h", "No test notices", "HEAD", "--", "*/"+record.FileGates)
	if strings.Contains(found, "\n") || !strings.Contains(found, fmt.Sprintf("lib.sh:%d ", 2*untested+1)) {
		panic("untested-hunks found: " + found)
	}
	work := fmt.Sprintf("`untested-hunks`, 1 untested among %d, in %d test runs", hunks, runs)
	b.ratio(work, search, "the test gate", test, 4)
}
