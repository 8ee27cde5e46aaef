// Command style finds the habits that make Go code hard to skim, and that no
// stock linter reports:
//
//	go run ./tools/style [DIR...]
//
// It reads the production code below each directory, or below the current one.
// It prints each place and exits 1 if it finds any, and exits 2 if it cannot read the code.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	exitClean = iota
	exitFound
	exitUnreadable
)

func main() {
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(dirs []string, stdout, stderr io.Writer) int {
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	status := exitClean
	for _, dir := range dirs {
		findings, err := checkTree(dir)
		if err != nil {
			fmt.Fprintln(stderr, "style:", err)
			return exitUnreadable
		}
		for _, f := range findings {
			fmt.Fprintf(stdout, "%s: %s\n", f.place, f.habit)
			status = exitFound
		}
	}
	return status
}

// checkTree checks the production code below root, whatever system it is built for.
func checkTree(root string) ([]finding, error) {
	var findings []finding
	positions := token.NewFileSet()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && isIgnoredDir(entry.Name()):
			return filepath.SkipDir
		case entry.IsDir() || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(positions, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		if !ast.IsGenerated(file) {
			findings = append(findings, checkFile(positions, file)...)
		}
		return nil
	})
	return findings, err
}

// isIgnoredDir reports whether the go command leaves a directory out of "./...".
func isIgnoredDir(name string) bool {
	return name == "testdata" || name == "vendor" || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
}
