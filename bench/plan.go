package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/orchestrate/schedule"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// oneSecondCoder takes a second over a change of one file.
const oneSecondCoder = `[presets.default.coder.medium]
runner = "command"
argv = ["sh", "-c", '''echo $$ > task-$$.txt; echo '{"notes":"","missing_dependencies":[]}' > "$PDCA_OUTPUT"; exec sleep 1''']
`

func planCases(b *bench) {
	var r *repo
	shapes, took := []int{1, 5}, map[int][]time.Duration{}
	for range 3 {
		// A plan that has run has nothing left to do, so each round gets a new repository.
		r = b.repo(fmt.Sprint("plans-", time.Now().UnixNano()), oneGate+oneSecondCoder, func(*repo) {})
		defer os.RemoveAll(r.top)
		for _, waves := range shapes {
			slug := fmt.Sprint("run-", waves)
			r.write(record.PlanFile(slug), planOf(slug, 40, waves))
			started := time.Now()
			r.pdca(8, "run", slug, "--lanes", "8")
			took[waves] = append(took[waves], time.Since(started))
		}
	}
	for _, waves := range shapes {
		slices.Sort(took[waves])
		b.ratio(
			fmt.Sprintf("`run`: 40 one-second tasks, %d to a wave, on 8 lanes", 40/waves),
			took[waves][1],
			"the ideal schedule",
			5*time.Second,
			1.3,
		)
	}

	r.write(record.PlanFile("large"), planOf("large", 10_000, 100))
	b.limit(
		"`waves --plan`: 10,000 tasks in 100 waves",
		r.median(timing{cmd: "git-pdca waves --plan large"}).Seconds(),
		1,
		"s",
	)

	loops := b.repo("many-loops", "", func(r *repo) {
		r.load(func(commit func(branch, from string, files record.Files)) {
			for i := range manyLoops {
				l := linked(i)
				brief := "- Defect: It is broken\n- Success criterion: It works\n- Scope: This only\n"
				if i > 0 {
					brief += fmt.Sprintf("- Depends on: %s, %s\n- Conflicts with: %s\n", l.Needs[0], l.Needs[1],
						l.Conflicts[0])
				}
				bundle, _, err := newloop.Request{ID: l.ID, Brief: []byte(brief)}.Bundle("main")
				check(err)
				files := record.Files{}
				for name, data := range bundle {
					files[l.ID.Dir(config.Default().Project.Root)+"/"+name] = data
				}
				commit(l.ID.Branch(), "main^0", files)
			}
		})
		r.run("git", "gc", "-q")
	})
	loops.compare(
		"`waves`: reading 10,000 open loops, each from its own branch",
		timing{cmd: "git-pdca waves"},
		"git log --branches --name-only --format=%H",
		0,
	)
	loops.run("rm", "-rf", ".git/pdca/cache")
	b.limit("Peak memory of `queue` over those, cold", loops.peakMB("queue"), 200, "MB")
	b.limit("Scheduling those 10,000 loops", scheduleAll().Seconds(), 1, "s")
}

const manyLoops = 10_000

// linked returns the nth of many loops that need and conflict with each other.
func linked(n int) schedule.Loop {
	id := func(n int) record.LoopID { return record.LoopID(fmt.Sprint("loop-", n)).PRLoop() }
	if n == 0 {
		return schedule.Loop{ID: id(n)}
	}
	return schedule.Loop{
		ID:        id(n),
		Needs:     []record.LoopID{id(n / 2), id(n * 9 / 10)},
		Conflicts: []record.LoopID{id(n * 7919 % manyLoops)},
	}
}

// scheduleAll times ordering the loops and handing each one out.
func scheduleAll() time.Duration {
	loops := make([]schedule.Loop, manyLoops)
	for i := range loops {
		loops[i] = linked(i)
	}
	started := time.Now()
	queue := must(schedule.New(loops)).Queue()
	for range loops {
		id, _, ok := queue.Next()
		if !ok {
			panic("the scheduler left a loop out")
		}
		queue.Finish(id, true)
	}
	return time.Since(started)
}

func planOf(slug string, tasks, waves int) string {
	var plan strings.Builder
	fmt.Fprintf(&plan, `{"type":"meta","slug":%q}`+"\n", slug)
	for i := range tasks {
		fmt.Fprintf(&plan, `{"type":"task","id":"t%d","wave":%d,"desc":"Add a file."}`+"\n", i+1, 1+i*waves/tasks)
	}
	return plan.String()
}
