// Command git-pdca takes each change through Plan, Do, Check and Act. Git runs
// it as `git pdca`, and gh, under the name gh-pdca, as `gh pdca`.
package main

import (
	"os"

	"github.com/git-pdca/gh-pdca/internal/cli"
	"github.com/git-pdca/gh-pdca/internal/policy/quiet"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

func main() {
	quiet.End()
	proc.RunIfHelper()
	os.Exit(cli.Main(os.Args[1:]))
}
