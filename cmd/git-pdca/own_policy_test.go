package main

import (
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-pdca/gh-pdca/internal/gates"
)

// own-policy writes this repository's pdca.toml and docs gate into repo/.
func init() {
	scriptCommands["own-policy"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		policy, err := os.ReadFile("../../pdca.toml")
		ts.Check(err)
		// The scripts' PATH has no Go for the doctor check to find.
		text, _, _ := strings.Cut(string(policy), "[[doctor.checks]]")
		scriptWrite(ts, []string{"repo/pdca.toml", text})
		scriptWrite(ts, []string{"repo/internal/gates/docs-gate.sh", gates.DocsScript})
	}
}
