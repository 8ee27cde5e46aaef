package main

import (
	"fmt"
	"math/rand/v2"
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
	runner := b.runner(origin)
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
		pull := origin.OpenPull(
			"author",
			forge.NewPull{Title: "Fix", Head: fmt.Sprint("work-", i), Base: "main", Body: description},
		)
		lives[i] = must(runner.Life(pull))
	}
	for step, worst := range lives[0] {
		var took []time.Duration
		for _, life := range lives {
			took, worst.Calls = append(took, life[step].Took), max(worst.Calls, life[step].Calls)
		}
		slices.Sort(took)
		b.limit("The Action's own time for "+worst.What+", all jobs", took[pulls/2].Seconds(), 1, "s")
		b.limit("The Action's API calls for "+worst.What+", all jobs", float64(worst.Calls), actiontest.MaxCalls,
			"calls")
	}
}

// actionBill counts what a busy pull request is billed for, and what its jobs
// fetch from two repositories that differ only in their old files.
func actionBill(b *bench) {
	b.build("./cmd/pdca-action")
	hub, stop := b.fakeGitHub()
	defer stop()
	const megabyte = 1 << 20
	fetched := map[int]int64{}
	for _, oldSize := range []int{1, megabyte} {
		name := fmt.Sprint("bill", oldSize)
		origin, noise := hub.NewRepo("acme/"+name), rand.NewChaCha8([32]byte{})
		r := b.repo(name, "[[gates.checks]]\nid = \"test\"\ncmd = \"true\"\n", func(r *repo) {
			for i := range 20 {
				old := make([]byte, oldSize)
				must(noise.Read(old))
				r.commit("data", fmt.Sprint(i, string(old)))
			}
			r.commit("data", "small\n")
		})
		r.run("git", "switch", "-q", "-C", "work", "main")
		pushes := 0
		push := func() {
			pushes++
			r.commit("app", fmt.Sprintln(pushes))
			r.run("git", "push", "-q", origin.Remote("acme"), "main", "work")
		}
		push()
		pull := origin.OpenPull("author", forge.NewPull{Title: "Fix", Head: "work", Base: "main", Body: description})
		before := hub.Sent()
		jobs := must(b.runner(origin).BusyLife(pull, push))
		fetched[oldSize] = hub.Sent() - before
		if oldSize == 1 {
			const what = "Jobs for 3 pushes, 8 reviews that only comment, an approval and a merge"
			b.limit(what, float64(jobs), actiontest.MaxJobs, "jobs")
		}
	}
	growth := float64(fetched[megabyte]) / float64(fetched[1])
	b.limit("What those jobs fetch with 20 MB of old files in the history, against none", growth, 1.1, "×")
}

const description = "- Defect: d\n- Success criterion: s\n- Scope: p\n"

func (b *bench) runner(origin *githubtest.Repo) actiontest.Runner {
	program := filepath.Join(b.bin, "pdca-action")
	return actiontest.Runner{Repo: origin, Program: program, Env: b.env, Dir: filepath.Dir(origin.Dir)}
}
