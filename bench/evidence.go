package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/detect"
)

// evidenceRuns counts how often the gates that init proposes run the tests, beyond the test gate's own run.
func evidenceRuns(b *bench) {
	counter := filepath.Join(b.dir, "test-runs")
	test := detect.Project{Dir: ".", Test: "echo run >>'" + counter + "'; sh tests/answer.sh"}
	projects := []detect.Project{test}
	p := detect.Propose(projects, detect.Offers(projects), nil)
	policy := must(config.Starter(slices.Concat(p.Gates, p.Evidence), p.Worktree))
	r := b.repo("evidence", string(policy), func(r *repo) {
		r.commit("answer", "42\n")
		r.commit("tests/answer.sh", "grep -q 42 answer\n")
		r.asClone()
		r.start("fix")
		r.run("git", "tag", "started")
	})
	extraRuns := func(files map[string]string) float64 {
		r.run("git", "reset", "-q", "--hard", "started")
		for file, text := range files {
			r.commit(file, text)
		}
		check(os.WriteFile(counter, nil, 0o666))
		r.pdca(0, "gates", "--no-cache")
		return float64(strings.Count(string(must(os.ReadFile(counter))), "run") - 1)
	}
	// A bound of 0 means that there is none, so the first row counts the test gate's run too.
	b.limit("Test runs in all with the default evidence, for a change that touches no test",
		1+extraRuns(map[string]string{"notes": "hello\n"}), 1, "runs")
	b.limit("Extra test runs, for a change to code and an existing test",
		extraRuns(map[string]string{"answer": "43\n", "tests/answer.sh": "grep -q 43 answer\n"}), 2, "runs")
}
