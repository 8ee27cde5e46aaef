package main

import (
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// growthOfPlans times the plan verbs by the count of tasks. A usual plan is too
// small to show any growth beside the start of a process.
func growthOfPlans(b *bench) {
	const (
		few  = 500
		emit = "git-pdca plan emit p"
	)
	small, large := b.planned(few), b.planned(10*few)
	for _, c := range []row{
		{name: "plan emit", args: "p"},
		{name: "plan emit", note: " over an earlier plan", args: "p", before: emit},
		{name: "plan check", args: "p", before: emit},
		{name: "plan decide", args: "p g1 yes", before: emit + ` && echo '{"type":"gated","id":"g1","question":"Go on?"}' >>` + record.PlanFile("p")},
		{name: "waves --plan", args: "p", before: emit},
		{name: "handoff", args: "p", before: emit},
		{name: "handoff", note: " to another controller", args: "foreign --exec-mode subagent"},
	} {
		b.ratio(
			fmt.Sprintf("`%s`%s, %d tasks", c.name, c.note, 10*few),
			large.timeRow(c, nil),
			fmt.Sprint(few, " tasks"),
			small.timeRow(c, nil),
			linear,
		)
	}
}

// planned has the plan document p, with ten tasks to a wave, and another
// controller's plan of it. Half its tasks have their commit, among as many others.
func (b *bench) planned(tasks int) *repo {
	return b.repo(fmt.Sprint("planned-", tasks), oneGate+oneSecondCoder, func(r *repo) {
		file := func(n int) string { return fmt.Sprintf("src/%d/%d.txt", n/100, n) }
		var sections, waves strings.Builder
		for n := 1; n <= tasks; n++ {
			fmt.Fprintf(&sections, "### Task %d: Part %[1]d\n\nAdd a file.\n\nFiles: %s\nAcceptance: true\n\n", n,
				file(n))
			if n%10 == 0 {
				fmt.Fprintf(&waves, "| %d | %d-%d |\n", n/10, n-9, n)
			}
		}
		r.commit(
			record.DirPlans+"/p.md",
			sections.String()+"## Wave Plan\n\n| Wave | Tasks |\n| --- | --- |\n"+waves.String(),
		)
		r.pdca(0, "plan", "emit", "p", "--slug", "foreign", "--direction", "Use subagent dispatch")
		r.run("git", "add", record.DirPlans)
		r.run("git", "commit", "-q", "-m", "Plan")
		r.load(func(commit func(branch, from string, files record.Files)) {
			for n := 1; n <= tasks/2; n++ {
				commit("main", "main^0", record.Files{file(n): []byte("done\n")})
				commit("main", "", record.Files{"other.txt": fmt.Append(nil, n)})
			}
		})
	})
}
