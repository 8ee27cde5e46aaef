package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// unevenCoder changes one file, and takes as long as its task says.
const unevenCoder = `[presets.default.coder.medium]
runner = "command"
argv = ["sh", "-c", '''s=$(sed -n 's/.*Take \([0-9]*\) seconds.*/\1/p' | head -n 1); echo $$ > task-$$.txt; echo '{"notes":"","missing_dependencies":[]}' > "$PDCA_OUTPUT"; exec sleep "$s"''']
`

// planGraph runs three random graphs, and reports the one whose time is in the middle by its ratio to the bound.
func planGraph(b *bench) {
	const tasks, lanes = 40, 8
	type round struct{ took, bound time.Duration }
	var rounds []round
	for seed := range uint64(3) {
		plan, bound := randomPlan(rand.New(rand.NewPCG(seed, 0)), tasks, lanes)
		// A plan that has run has nothing left to do, so each round gets a new repository.
		r := b.repo(fmt.Sprint("plan-graph-", time.Now().UnixNano()), oneGate+unevenCoder, func(*repo) {})
		r.write(record.PlanFile("graph"), plan)
		started := time.Now()
		r.pdca(8, "run", "graph", "--lanes", fmt.Sprint(lanes))
		rounds = append(rounds, round{time.Since(started), bound})
		check(os.RemoveAll(r.top))
	}
	slices.SortFunc(rounds, func(x, y round) int {
		return cmp.Compare(x.took.Seconds()/x.bound.Seconds(), y.took.Seconds()/y.bound.Seconds())
	})
	b.ratio("`run`: 40 tasks of 1 to 8 seconds in a random graph, on 8 lanes", rounds[1].took,
		"the best schedule's lower bound", rounds[1].bound, 1.3)
}

// randomPlan returns a plan in which each task needs up to two earlier ones, and a time that no schedule can beat:
// that of its longest chain, or of all its work shared evenly among the lanes.
func randomPlan(random *rand.Rand, tasks, lanes int) (plan string, bound time.Duration) {
	lines := []string{`{"type":"meta","slug":"graph"}`}
	waves, earliestEnd := make([]int, tasks), make([]time.Duration, tasks)
	var work time.Duration
	for i := range tasks {
		seconds := 1 + random.IntN(8)
		needs := []string{}
		for _, need := range random.Perm(i)[:min(i, random.IntN(3))] {
			needs = append(needs, fmt.Sprint("t", need))
			waves[i], earliestEnd[i] = max(waves[i], waves[need]+1), max(earliestEnd[i], earliestEnd[need])
		}
		length := time.Duration(seconds) * time.Second
		earliestEnd[i] += length
		work += length
		lines = append(
			lines,
			fmt.Sprintf(`{"type":"task","id":"t%d","wave":%d,"desc":"Take %d seconds.","depends_on":%s}`,
				i, waves[i], seconds, must(json.Marshal(needs))),
		)
	}
	return strings.Join(lines, "\n") + "\n", max(slices.Max(earliestEnd), work/time.Duration(lanes))
}
