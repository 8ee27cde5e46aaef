package main

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-pdca/gh-pdca/specs"
)

func init() {
	// example NAME copies one of the example policies into repo/.
	scriptCommands["example"] = func(ts *testscript.TestScript, _ bool, args []string) {
		text, err := os.ReadFile(filepath.Join("..", "..", "examples", "pdca_ext", args[0]))
		ts.Check(err)
		scriptWrite(ts, []string{"repo/pdca_ext/" + args[0], string(text)})
	}
	// fits SCHEMA FILE checks one document, which may be stdout.
	scriptCommands["fits"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(specs.Validate(args[0], []byte(ts.ReadFile(args[1]))))
	}
}
