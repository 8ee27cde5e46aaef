package main

import (
	"fmt"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Each program gives its answer at once, so all the time is ours.
const (
	instantBuilder  = `echo $$ >>src/fix.txt; echo '{"notes": ""}' >$PDCA_OUTPUT`
	instantReviewer = `echo '{"findings": []}' >$PDCA_OUTPUT`
)

func runners(b *bench) {
	bind := func(script string, roles ...string) (config string) {
		for _, role := range roles {
			config += fmt.Sprintf("[roles.%s]\nrunner = \"command\"\nargv = [\"sh\", \"-c\", %q]\n", role, script)
		}
		return config
	}
	// A call's cost is what it adds to a run that takes the same loop to sign-off without it.
	without := b.nextFromStart("no-runner", "", true)
	for _, call := range []struct {
		name, config string
		built        bool
	}{{"builder", bind(instantBuilder, "builder"), false}, {"reviewer", bind(instantReviewer, "security"), true}} {
		took := b.nextFromStart(call.name, call.config, call.built) - without
		b.limit("Our own time in a call to the "+call.name+", 5,000 files, warm pool", took.Seconds()*1000, 100, "ms")
	}
	took := b.nextFromStart("three-reviewers", bind("sleep 2; "+instantReviewer, "security", "adversary", "docs"), true)
	b.limit("`next` with three 2-second reviewers, 5,000 files", took.Seconds(), 2.5, "s")
}

// nextFromStart times `next` on a loop in a repository of 5,000 files, whose
// change a person has built or is still to be made.
func (b *bench) nextFromStart(name, config string, built bool) time.Duration {
	r := b.repo(name, config, func(r *repo) {
		r.load(func(commit func(branch, from string, files record.Files)) {
			files := record.Files{}
			for i := range 5_000 {
				files[fmt.Sprintf("src/%d/file%d.txt", i/25, i)] = fmt.Appendf(nil, "file %d\n", i)
			}
			commit("main", "main^0", files)
		})
		r.start("fix")
		if built {
			r.commit("src/fix.txt", "fixed\n")
		}
		r.run("git", "tag", "start")
	})
	next := timing{cmd: "git-pdca next", exit: 8, prepare: "git reset -q --hard start", runs: 3}
	// The first runs fill the pools, and let the files grow older than the indexes.
	r.median(next)
	time.Sleep(time.Second)
	next.runs = 9
	return r.median(next)
}
