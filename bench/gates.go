package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

const lefthookVersion = "2.3.3"

// parallelGates runs the same eight commands as gates and as lefthook's jobs.
func parallelGates(b *bench) {
	config, jobs := "", "check:\n  parallel: true\n  commands:\n"
	for i := range 8 {
		config += fmt.Sprintf("[[gates.checks]]\nid = \"g%d\"\ncmd = \"sleep 0.5\"\nparallel = true\n", i)
		jobs += fmt.Sprintf("    g%d:\n      run: sleep 0.5\n", i)
	}
	r := b.repo("parallel", config, func(r *repo) {
		r.commit("lefthook.yml", jobs)
		r.asClone()
		r.start("fix")
		r.commit("src/fix.txt", "fixed\n")
		r.run("git", "tag", "built")
	})
	command, binary := b.lefthook()
	const job = " run check --no-auto-install"
	lefthook, bare := r.median(timing{cmd: command + job, runs: 10}), r.median(timing{cmd: binary + job, runs: 10})
	first := r.median(
		timing{cmd: "git-pdca gates", prepare: "sh -c 'git reset -q --hard built && rm -rf .git/pdca/gates'", runs: 10},
	)
	b.ratio(
		"8 parallel gates of `sleep 0.5`, run and recorded",
		first,
		"npm's `lefthook` "+lefthookVersion,
		lefthook,
		1.05,
	)
	b.ratio("The same run", first, "lefthook's bare binary", bare, 0)
	// A pass is cached by its environment, to which hyperfine adds a variable that differs in each run.
	again := r.median(timing{cmd: "env -u HYPERFINE_RANDOMIZED_ENVIRONMENT_OFFSET git-pdca gates"})
	b.ratio("The same gates again", again, "lefthook's bare binary", bare, 0.05)
}

// lefthook installs it from npm. It returns the package's command, and the binary which that starts through Node.
func (b *bench) lefthook() (command, binary string) {
	dir := filepath.Join(b.dir, "lefthook")
	check(os.MkdirAll(dir, 0o777))
	must(
		proc.Output(
			context.Background(),
			proc.Cmd{
				Argv: []string{
					"npm",
					"install",
					"--prefix",
					dir,
					"--ignore-scripts",
					"--no-audit",
					"lefthook@" + lefthookVersion,
				},
			},
		),
	)
	modules := filepath.Join(dir, "node_modules")
	command = must(proc.LookPath("node")) + " " + filepath.Join(modules, ".bin", "lefthook")
	return command, must(filepath.Glob(filepath.Join(modules, "lefthook-*", "bin", "lefthook")))[0]
}
