// Command git-pdca takes each change through Plan, Do, Check and Act. Git runs
// it as `git pdca`, and gh, under the name gh-pdca, as `gh pdca`.
package main

import (
	"os"

	_ "github.com/git-pdca/gh-pdca/cmd/git-pdca/headstart"
	"github.com/git-pdca/gh-pdca/internal/cli"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

func main() {
	proc.RunIfHelper()
	os.Exit(cli.Main(os.Args[1:]))
}
