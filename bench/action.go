package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-pdca/gh-pdca/internal/action/actiontest"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
)

// fakeHost keeps a fake GitHub's files in the benchmark's directory, and stops it.
type fakeHost struct {
	dir      string
	cleanups []func()
}

func (*fakeHost) Errorf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (*fakeHost) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (h *fakeHost) Cleanup(f func())                { h.cleanups = append(h.cleanups, f) }
func (h *fakeHost) TempDir() string                 { return must(os.MkdirTemp(h.dir, "")) }

func (b *bench) fakeGitHub() (hub *githubtest.Hub, stop func()) {
	host := &fakeHost{dir: must(os.MkdirTemp(b.dir, "hub"))}
	return githubtest.New(host), func() {
		for _, cleanup := range host.cleanups {
			cleanup()
		}
		check(os.RemoveAll(host.dir))
	}
}

// actionCost times the Action's steps on pull requests whose one gate does
// nothing, against the fake GitHub on loopback, from the push to the merge.
func actionCost(b *bench) {
	b.build("./cmd/pdca-action")
	hub, stop := b.fakeGitHub()
	defer stop()
	origin := hub.NewRepo("acme/app")
	runner := actiontest.Runner{Repo: origin, Program: filepath.Join(b.bin, "pdca-action"), Env: b.env, Dir: filepath.Dir(origin.Dir)}
	const pulls = 7
	r := b.repo("action", "[[gates.checks]]\nid = \"test\"\ncmd = \"true\"\n", func(r *repo) {
		for i := range pulls {
			r.run("git", "switch", "-q", "-c", fmt.Sprint("work-", i), "main")
			r.commit(fmt.Sprint("src/app", i), fmt.Sprintln(i))
		}
	})
	r.run("git", "push", "-q", "--all", origin.Remote("acme"))

	var lives [pulls][]actiontest.Cost
	for i := range lives {
		pull := origin.OpenPull("author", forge.NewPull{Title: "Fix", Head: fmt.Sprint("work-", i), Base: "main", Body: "- Defect: d\n- Success criterion: s\n- Scope: p\n"})
		lives[i] = must(runner.Life(pull))
	}
	for step, worst := range lives[0] {
		var took []time.Duration
		for _, life := range lives {
			took, worst.Calls = append(took, life[step].Took), max(worst.Calls, life[step].Calls)
		}
		slices.Sort(took)
		b.limit("The Action's own time for "+worst.What+", all jobs", took[pulls/2].Seconds(), 1, "s")
		b.limit("The Action's API calls for "+worst.What+", all jobs", float64(worst.Calls), actiontest.MaxCalls, "calls")
	}
}
