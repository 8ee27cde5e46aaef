// Command bench times git pdca side by side with a yardstick, and prints a
// Markdown table of ratios. It needs hyperfine, and exits 1 if a target is missed.
//
//	go run ./bench [CASE...]
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/testenv"
)

// bench is one run. A step that cannot be done panics: there is no figure to report.
type bench struct {
	// dir is scratch space, and bin holds the programs under test.
	dir, bin string
	env      []string
	repos    map[string]*repo
	missed   int
}

func main() {
	proc.RunIfHelper()
	os.Exit(run())
}

func run() int {
	keep := flag.String("dir", "", "keep the repositories in this `directory`, and reuse those that are there")
	flag.Parse()
	all, names := slices.Sorted(maps.Keys(cases)), flag.Args()
	for _, name := range names {
		if cases[name] == nil {
			fmt.Fprintf(os.Stderr, "bench: there is no case %q%s\n", name, suggest.Hint(name, all))
			return 2
		}
	}
	if len(names) == 0 {
		names = all
	}
	b := &bench{dir: *keep, repos: map[string]*repo{}}
	if b.dir == "" {
		b.dir = must(os.MkdirTemp("", "pdca-bench-"))
		defer os.RemoveAll(b.dir)
	}
	b.bin = filepath.Join(b.dir, "bin")
	check(testenv.LinkTools(b.bin))
	b.env = testenv.Vars(filepath.Join(b.dir, "home"), b.bin)
	b.build("./cmd/git-pdca")
	fmt.Print("| Work | Measured | Yardstick | Ratio | Target |\n| --- | --- | --- | --- | --- |\n")
	for _, name := range names {
		cases[name](b)
	}
	if b.missed > 0 {
		fmt.Fprintf(os.Stderr, "bench: %d targets missed\n", b.missed)
		return 1
	}
	return 0
}

// build builds a command as a release does, and installs a copy in bin. The
// linker's own file starts more slowly than any copy of it.
func (b *bench) build(pkg string) {
	linked, installed := filepath.Join(b.dir, "linked"), filepath.Join(b.bin, path.Base(pkg))
	must(proc.Output(context.Background(), proc.Cmd{
		Argv: []string{
			"go",
			"build",
			"-trimpath",
			"-ldflags=-s -w",
			"-o",
			linked,
			pkg,
		},
		Env: append(os.Environ(), "CGO_ENABLED=0"),
	}))
	check(os.RemoveAll(installed))
	check(os.WriteFile(installed, must(os.ReadFile(linked)), 0o777))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
