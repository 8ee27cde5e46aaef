package main

import (
	"slices"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func init() {
	scriptCommands["document"] = func(ts *testscript.TestScript, _ bool, args []string) { scriptDocument(ts, args) }
	scriptCommands["planned"] = func(ts *testscript.TestScript, _ bool, args []string) { scriptPlanned(ts, args) }
}

// document NAME [LINE...] writes a document of the work item login with every
// required section filled, and then the lines.
func scriptDocument(ts *testscript.TestScript, args []string) {
	lines := []string{"docs/specs/login/" + args[0], "# Login"}
	for _, h := range record.DocumentNamed(args[0]).Headings {
		lines = append(lines, "## "+h.Title, "None.")
	}
	scriptWrite(ts, slices.Concat(lines, args[1:]))
}

// planned [LINE...] takes a new work item login as far as implementation, on
// its own branch, and sets $I to its directory. The lines end tasks.md.
func scriptPlanned(ts *testscript.TestScript, tasks []string) {
	ts.Setenv("I", "docs/specs/login")
	scriptPDCA(ts, []string{"0", "start", "login", "--item"})
	for _, documents := range [][]string{nil, {record.FileRequirements}, {record.FileDesign, record.FileTestingPlan}} {
		for _, name := range documents {
			scriptDocument(ts, []string{name})
		}
		scriptPDCA(ts, []string{"8", "next"})
		scriptPDCA(ts, []string{"0", "signoff", "--accept"})
	}
	scriptDocument(ts, slices.Concat([]string{record.FileTasks, "- [ ] 1. Build it"}, tasks))
	scriptCommit(ts, nil)
}
