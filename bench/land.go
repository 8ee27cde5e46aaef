package main

import (
	"fmt"
	"os"
	"slices"
	"time"
)

// landStack times `land` of stacked loops onto a target that has moved, so that each is restacked and gated again.
func landStack(b *bench) {
	const (
		loops  = 8
		policy = "[[gates.checks]]\nid = \"test\"\ncmd = \"sleep 1\"\n"
	)
	var took []time.Duration
	for range 3 {
		// What has landed cannot land again, so each round gets a new repository.
		r := b.repo(fmt.Sprint("land-", time.Now().UnixNano()), policy, func(r *repo) {
			r.accept("loop-1")
			for i := 2; i <= loops; i++ {
				id := fmt.Sprint("loop-", i)
				r.pdca(0, "start", id, "--stacks-on", fmt.Sprint("loop-", i-1),
					"--defect", "It is broken", "--success", "It works", "--scope", "This only")
				r.commit("src/"+id+".txt", "fixed\n")
				r.pdca(8, "next")
				r.pdca(0, "signoff", "--accept")
			}
			r.run("git", "switch", "-q", "main")
			r.commit("moved.txt", "yes\n")
		})
		started := time.Now()
		r.pdca(0, "land", fmt.Sprint("loop-", loops), "--method", "squash")
		took = append(took, time.Since(started))
		r.run("git", "cat-file", "-e", fmt.Sprintf("main:src/loop-%d.txt", loops))
		check(os.RemoveAll(r.top))
	}
	slices.Sort(took)
	b.limit("`land` of 8 stacked loops, beyond their gates' 8 s", (took[1] - loops*time.Second).Seconds(), 2, "s")
}
