package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-pdca/gh-pdca/internal/action/actiontest"
	"github.com/git-pdca/gh-pdca/internal/github"
	"github.com/git-pdca/gh-pdca/internal/github/githubtest"
)

func init() { cases["action"] = actionCost }

// fakeHost keeps a fake GitHub's files in the benchmark's directory, and stops it.
type fakeHost struct {
	dir      string
	cleanups []func()
}

func (*fakeHost) Errorf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (*fakeHost) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (h *fakeHost) Cleanup(f func())                { h.cleanups = append(h.cleanups, f) }
func (h *fakeHost) TempDir() string                 { return must(os.MkdirTemp(h.dir, "")) }

// actionCost times the Action's steps on pull requests whose one gate does
// nothing, against the fake GitHub on loopback: once pushed, and once approved.
func actionCost(b *bench) {
	b.build("./cmd/pdca-action")
	host := &fakeHost{dir: must(os.MkdirTemp(b.dir, "hub"))}
	hub := githubtest.New(host)
	defer func() {
		for _, cleanup := range host.cleanups {
			cleanup()
		}
		check(os.RemoveAll(host.dir))
	}()
	origin := hub.NewRepo("acme/app")
	runner := actiontest.Runner{Repo: origin, Program: filepath.Join(b.bin, "pdca-action"), Env: b.env, Dir: host.dir}
	const pulls = 7
	r := b.repo("action", "[[gates.checks]]\nid = \"test\"\ncmd = \"true\"\n", func(r *repo) {
		for i := range pulls {
			r.run("git", "switch", "-q", "-c", fmt.Sprint("work-", i), "main")
			r.commit("src/app", fmt.Sprintln(i))
		}
	})
	r.run("git", "push", "-q", "--all", origin.Remote("acme"))

	type cost struct {
		took []time.Duration
		// most is the calls of the costliest job, and all those of the event's three.
		most, all int
	}
	var pushed, approved cost
	measure := func(c *cost, pull *githubtest.Pull, event string, want github.State) {
		var (
			took  time.Duration
			calls int
		)
		for _, job := range must(runner.Split(pull.Event(event))) {
			if job.Exit != 0 {
				panic(job.Log)
			}
			took, calls, c.most = took+job.Took, calls+job.Calls, max(c.most, job.Calls)
		}
		if got := pull.Verdict(); got.State != want {
			panic(got)
		}
		c.took, c.all = append(c.took, took), max(c.all, calls)
	}
	for i := range pulls {
		pull := origin.OpenPull("author", github.NewPull{Title: "Fix", Head: fmt.Sprint("work-", i), Base: "main", Body: "- Defect: d\n- Success criterion: s\n- Scope: p\n"})
		measure(&pushed, pull, "pull_request", github.Pending)
		pull.Review("acme", github.Approved, "")
		measure(&approved, pull, "pull_request_review", github.Success)
	}
	for i, c := range []cost{pushed, approved} {
		when := []string{"a push", "an approval"}[i]
		slices.Sort(c.took)
		b.limit("The Action's own time for "+when+", all jobs", c.took[pulls/2].Seconds(), 1, "s")
		b.limit("The Action's API calls for "+when+", costliest job", float64(c.most), 15, "calls")
		b.limit("The Action's API calls for "+when+", all jobs", float64(c.all), 0, "calls")
	}
}
