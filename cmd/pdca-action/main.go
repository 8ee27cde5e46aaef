// Command pdca-action is the program behind action.yml.
package main

import (
	"os"

	"github.com/git-pdca/gh-pdca/internal/action"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

func main() {
	proc.RunIfHelper()
	os.Exit(action.Main())
}
