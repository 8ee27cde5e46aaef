// Command pdca-action is the program behind action.yml.
package main

import (
	"os"

	"github.com/git-pdca/gh-pdca/internal/action"
	"github.com/git-pdca/gh-pdca/internal/policy/quiet"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

func main() {
	quiet.End()
	proc.RunIfHelper()
	os.Exit(action.Main())
}
