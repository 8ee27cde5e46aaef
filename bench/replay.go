package main

import (
	"fmt"
	"strings"
)

// replayed measures the reads of a loop whose accept holds only as a replay, which each of them works out afresh.
func replayed(b *bench) {
	var body strings.Builder
	for line := range 2000 {
		fmt.Fprintf(&body, "line %d of a source file\n", line)
	}
	r := b.repo("replayed", "", func(r *repo) {
		r.commit("shared.txt", body.String())
		r.start("fix")
		r.commit("shared.txt", "ours\n"+body.String())
		r.pdca(8, "next")
		r.pdca(0, "signoff", "--accept")
		r.run("git", "switch", "-q", "main")
		r.commit("shared.txt", body.String()+"theirs\n")
		r.run("git", "rebase", "-q", "main", "fix")
	})
	oneLoop(r, ", after a rebase over a shared file of 2,000 lines", readBound)
}
