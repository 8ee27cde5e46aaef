package main

import (
	"fmt"
	"strings"
	"time"
)

// diffBound is how much longer than `git diff` of the same files `diff` may take.
const diffBound = 15 * time.Millisecond

func diffs(b *bench) {
	diffRow(b.small(), "`diff`")
	r := b.repo("wide-change", "", func(r *repo) {
		edit := func(word string) {
			for i := range 200 {
				text := strings.Repeat("a line that stays\n", 100) + strings.Repeat(fmt.Sprintln(word, i), 25)
				r.write(fmt.Sprintf("src/%d/file%d.txt", i/20, i), text)
			}
			r.run("git", "add", "src")
			r.run("git", "commit", "-q", "-m", "Edit all")
		}
		edit("old")
		r.start("fix")
		edit("new")
		r.pdca(8, "next")
	})
	diffRow(r, "`diff` of 5,000 lines in 200 files")
}

func diffRow(r *repo, work string) {
	const yardstick = "git diff main...HEAD -- src"
	base := r.median(timing{cmd: yardstick})
	took := r.median(timing{cmd: "git-pdca diff"})
	r.limit(
		fmt.Sprintf("%s: %s, beyond the %s of `%s`", work, round(took), round(base), yardstick),
		(took-base).Seconds()*1000, diffBound.Seconds()*1000, "ms",
	)
}
