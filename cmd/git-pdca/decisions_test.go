package main

import (
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["only"] = scriptOnly }

// only VAR PATTERN sets a variable to the one file that matches, such as a decision's, whose name holds its hash.
func scriptOnly(ts *testscript.TestScript, _ bool, args []string) {
	files, err := filepath.Glob(ts.MkAbs(args[1]))
	ts.Check(err)
	if len(files) != 1 {
		ts.Fatalf("%s matches %q, want one file", args[1], files)
	}
	ts.Setenv(args[0], files[0])
}
