package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/driver"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func init() { cases["plan"] = planCases }

// oneSecondCoder takes a second over a change of one file.
const oneSecondCoder = `[presets.default.coder.medium]
runner = "command"
argv = ["sh", "-c", '''echo $$ > task-$$.txt; echo '{"notes":"","missing_dependencies":[]}' > "$PDCA_OUTPUT"; exec sleep 1''']
`

func planCases(b *bench) {
	r := b.repo("plans", oneGate+oneSecondCoder, func(*repo) {})
	for _, waves := range []int{1, 5} {
		// A plan that has run has nothing left to do, so each run gets its own.
		slug := fmt.Sprint("run-", time.Now().UnixNano())
		r.write(record.PlanFile(slug), planOf(slug, 40, waves))
		started := time.Now()
		r.pdca(8, "run", slug, "--lanes", "8")
		b.ratio(fmt.Sprintf("`run`: 40 one-second tasks, %d to a wave, on 8 lanes", 40/waves), time.Since(started), "the ideal schedule", 5*time.Second, 1.3)
	}

	r.write(record.PlanFile("large"), planOf("large", 10_000, 100))
	b.limit("`waves --plan`: 10,000 tasks in 100 waves", r.median(timing{cmd: "git-pdca waves --plan large"}).Seconds(), 1, "s")

	loops := b.repo("many-loops", "", func(r *repo) {
		r.load(func(commit func(branch, from string, files record.Files)) {
			for i := range 10_000 {
				id := record.LoopID(fmt.Sprint("loop-", i)).PRLoop()
				brief := "- Defect: It is broken\n- Success criterion: It works\n- Scope: This only\n"
				if i > 0 {
					brief += fmt.Sprintf("- Depends on: loop-%d, loop-%d\n- Conflicts with: loop-%d\n", i/2, i*9/10, i*7919%10_000)
				}
				bundle, _, err := driver.StartRequest{ID: id, Brief: []byte(brief)}.Bundle("main")
				check(err)
				files := record.Files{}
				for name, data := range bundle {
					files[id.Dir(config.Default().Project.Root)+"/"+name] = data
				}
				commit(id.Branch(), "main^0", files)
			}
		})
		r.run("git", "gc", "-q")
	})
	b.limit("`waves`: 10,000 open loops, each on its own branch", loops.median(timing{cmd: "git-pdca waves"}).Seconds(), 1, "s")
}

func planOf(slug string, tasks, waves int) string {
	var plan strings.Builder
	fmt.Fprintf(&plan, `{"type":"meta","slug":%q}`+"\n", slug)
	for i := range tasks {
		fmt.Fprintf(&plan, `{"type":"task","id":"t%d","wave":%d,"desc":"Add a file."}`+"\n", i+1, 1+i*waves/tasks)
	}
	return plan.String()
}
