package main

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const plantedFault = "is ignored, so a failed write goes unnoticed"

func study(b *bench) {
	r := b.large()
	if first := r.run("git-pdca", "act", "--jq", ".signals[0].text"); !strings.Contains(first, plantedFault) {
		panic("act ranks first: " + first)
	}
	r.compare("`act`, large, warm", timing{cmd: "git-pdca act"}, lsTree, 20)
}

// rejection gives every third loop a rejected attempt with three findings. One
// fault recurs, and the rest are random words.
func rejection(i int) record.Files {
	if i%3 != 0 {
		return nil
	}
	random, files := rand.New(rand.NewPCG(1, uint64(i))), record.Files{}
	carried := &record.CarryForward{
		Binding:   record.Binding{Change: record.Change{}.Digest()},
		Iteration: 1,
		Token:     record.TokenIterateDo,
	}
	for j := range 3 {
		var text string
		for range 16 {
			// Some words are far more common than others.
			word := random.IntN(1 + random.IntN(17_000))
			text += fmt.Sprintf("%c%c%cx ", 'a'+word%26, 'a'+word/26%26, 'a'+word/676)
		}
		if j == 0 && i%30 == 0 {
			text = fmt.Sprintf("The error of Close in src/fixes/%d.txt %s", i, plantedFault)
		}
		carried.Findings = append(carried.Findings, record.NewFinding("review:reviewer", text, record.Impl, text, ""))
	}
	check(files.Put(record.IterationDir(1)+"/"+record.FileCarryForward, carried))
	return files
}

func extensions(b *bench) {
	r := b.repo("extensions", oneGate, func(r *repo) {
		r.commit(
			"pdca_ext/paths.star",
			"def check(loop):\n  for path in loop.paths:\n    if match(path, 'db/**'): hold(path)\n",
		)
		r.asClone()
		r.accept("fix")
	})
	r.compare("`status ID` with a Starlark policy", timing{cmd: "git-pdca status fix"}, revParse, readBound)
}
