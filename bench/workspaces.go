package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// projectsVariable names a directory of clones to measure in place of the made-up project. Each must be on its
// default branch, with its gates in a committed pdca.toml, if `init` would not propose the right ones.
const projectsVariable = "PDCA_BENCH_PROJECTS"

// editLine changes one line of a tracked file, to a text that no cached pass has seen.
const editLine = "date +%s%N >one-line.txt"

// nextAfterOneLine is `next` on a loop that has just gained a one-line commit.
func nextAfterOneLine(runs int) timing {
	const commit = "sh -c '" + editLine + " && git commit -qam edit'"
	return timing{cmd: "git-pdca next", exit: 8, prepare: commit, runs: runs}
}

// beginWarm starts a loop, and runs its gates once so that a workspace is ready.
func (r *repo) beginWarm() {
	r.start("fix")
	r.commit("one-line.txt", "0\n")
	r.pdca(8, "next")
}

// workspaceInLargeTree times what a workspace adds to a gate that does nothing.
func workspaceInLargeTree(b *bench) {
	r := b.repo("workspace-large", "[[gates.checks]]\nid = \"empty\"\ncmd = \"true\"\n", func(r *repo) {
		r.load(func(commit func(branch, from string, files record.Files)) {
			commit("main", "main^0", madeUpSources(50_000))
		})
		r.asClone()
		r.beginWarm()
	})
	// Git reads in full each file that is as new as the index, so both sides get a second to age.
	time.Sleep(time.Second)
	commit := r.median(timing{cmd: "git commit -qam edit", prepare: "sh -c '" + editLine + "'", runs: 9})
	b.ratio("`next` with an empty gate, 50,000 files", r.median(nextAfterOneLine(9)), "`git commit -a`", commit, 3)
}

func madeUpSources(count int) record.Files {
	files := record.Files{}
	for i := range count {
		files[fmt.Sprintf("src/%d/%d/%d.txt", i/1000, i/25%40, i)] = fmt.Appendln(nil, "file", i)
	}
	return files
}

// workspaceInProjects times `next` against the same gates in a warm checkout.
func workspaceInProjects(b *bench) {
	dir := os.Getenv(projectsVariable)
	if dir == "" {
		madeUpProject(b).compareWithWarmGates(b, "a made-up project")
		return
	}
	for _, project := range must(os.ReadDir(dir)) {
		realProject(b, filepath.Join(dir, project.Name())).compareWithWarmGates(b, project.Name())
	}
}

// madeUpProject has 1,000 sources, 5,000 installed files and two seconds of tests.
func madeUpProject(b *bench) *repo {
	const policy = `[worktree]
setup = "mkdir -p deps && cd deps && seq 5000 | xargs touch"
inputs = ["lock"]
[[gates.checks]]
id = "test"
cmd = "test -e deps/5000 && sleep 2"
`
	return b.repo("workspace-project", policy, func(r *repo) {
		files := madeUpSources(1000)
		files["lock"], files[".gitignore"] = []byte("1\n"), []byte("deps\n")
		r.load(func(commit func(branch, from string, files record.Files)) { commit("main", "main^0", files) })
		r.asClone()
		r.beginWarm()
	})
}

// realProject sets up a copy of a clone. Its gates need the machine's own tools, and their caches and settings.
func realProject(b *bench, clone string) *repo {
	own := *b
	own.env = append(slices.Concat(b.env, os.Environ()),
		"PATH="+b.bin+string(os.PathListSeparator)+os.Getenv("PATH"), "XDG_CACHE_HOME="+filepath.Join(b.dir, "cache"))
	r := &repo{bench: &own, top: must(os.MkdirTemp(b.dir, "project-"))}
	r.run("git", "clone", "-q", "--recurse-submodules", must(filepath.Abs(clone)), ".")
	r.run("git", "remote", "remove", "origin")
	r.run("git", "branch", "-M", "main")
	r.pdca(0, "init", "--yes", "--key", b.key())
	r.asClone()
	r.beginWarm()
	return r
}

func (r *repo) compareWithWarmGates(report *bench, name string) {
	policy := must(config.Parse(must(os.ReadFile(filepath.Join(r.top, record.FileConfig)))))
	r.run("sh", "-ec", policy.Worktree.Setup)
	var script strings.Builder
	for _, gate := range policy.Gates.Checks {
		fmt.Fprintf(&script, "(%s\n)\n", gate.Cmd)
	}
	r.write(".git/gates.sh", script.String())
	r.run("sh", "-e", ".git/gates.sh")
	warm := r.median(timing{cmd: "sh -e .git/gates.sh", prepare: "sh -c '" + editLine + "'", runs: 5})
	const allowance = 100 * time.Millisecond
	took := r.median(nextAfterOneLine(5))
	work := "`next` after a one-line commit, less 100 ms, in " + name
	report.ratio(work, took-allowance, "its gates in a warm checkout", warm, 1.05)
	// Progress names each task that runs.
	progress := r.run("sh", "-c", editLine+" && git commit -qam edit && git-pdca next 2>&1; test $? = 8")
	if strings.Contains(progress, "[worktree] setup") {
		panic("setup ran again in " + name + ":\n" + progress)
	}
}
