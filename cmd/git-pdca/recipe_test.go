package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["recipe"] = scriptRecipe }

// recipe DOC HEADING FILE... writes the shell blocks that follow a heading of a page in docs/ to the files, in order.
func scriptRecipe(ts *testscript.TestScript, _ bool, args []string) {
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", args[0]))
	ts.Check(err)
	_, section, _ := strings.Cut(string(page), "\n## "+args[1]+"\n")
	blocks, files := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1), args[2:]
	if len(blocks) != len(files) {
		ts.Fatalf("%q has %d shell blocks, want %d", args[1], len(blocks), len(files))
	}
	for i, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(blocks[i][1]), 0o666))
	}
}
