package main

import (
	"fmt"
	"strconv"
	"strings"
)

// largeFile measures the memory that a review of one very large text file takes.
func largeFile(b *bench) {
	config := fmt.Sprintf("[roles.security]\nrunner = \"command\"\nargv = [\"sh\", \"-c\", %q]\n", instantReviewer)
	r := b.repo("large-file", config, func(r *repo) {
		// Short lines cost git the most.
		var text strings.Builder
		for line := 0; text.Len() < 40e6; line++ {
			text.WriteString(strconv.Itoa(line) + "\n")
		}
		r.start("fix")
		r.commit("data.csv", text.String())
		r.run("git", "tag", "start")
	})
	r.run("git", "reset", "-q", "--hard", "start")
	b.limit("Peak memory of `next`, with a 40 MB text file in a reviewed change", r.peakMBExiting(8, "next"), 230, "MB")
}
