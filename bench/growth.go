package main

import "time"

func init() { cases["growth"] = growth }

// growth times each remaining command in the medium repository and in the
// large one, which is ten times its size. Linear growth is a ratio of 10, and
// the target leaves a fifth for noise and for the processor's caches.
func growth(b *bench) {
	const (
		// Each starts from the accepted loop: the steps before it put the loop back.
		built = "git reset -q --hard accepted~1"
		ready = built + " && { git-pdca next; true; }"
		brief = " --defect a --success b --scope c"
	)
	for _, c := range []struct {
		name, note, args, before string
		exit                     int
	}{
		{name: "init", args: "init --yes"},
		{name: "doctor", args: "doctor"},
		{name: "signers list", args: "signers list"},
		{name: "start", args: "start new" + brief, before: "git switch -q main && { git branch -qD new; true; }"},
		{name: "next", note: " with a gate to run", args: "next", before: built + " && rm -rf .git/pdca/gates", exit: 8},
		{name: "gates", args: "gates --no-cache"},
		{name: "complete", args: "complete", before: built},
		{name: "signoff", args: "signoff --accept", before: ready},
		{name: "show", args: "show"},
		{name: "status", note: " of a landed loop", args: "status fix-00500"},
		{name: "check --rerun", args: "check --rerun"},
		{name: "check --all", args: "check --all", exit: 1},
		{name: "graph status", args: "graph status"},
		{name: "size", args: "size"},
		{name: "revalidate", args: "revalidate fix-00500"},
	} {
		var took [2]time.Duration
		for i, r := range []*repo{b.medium(), b.large()} {
			r.run("git", "tag", "-f", "accepted")
			t := timing{cmd: "git-pdca " + c.args, exit: c.exit, runs: 5}
			if c.before != "" {
				t.prepare = "sh -c '" + c.before + "'"
			}
			took[i] = r.median(t)
			r.run("sh", "-c", "git switch -q fix && git reset -q --hard accepted && git tag -d accepted && { git branch -qD new; true; }")
		}
		b.ratio("`"+c.name+"`"+c.note+", large", took[1], "medium", took[0], 12)
	}
}
