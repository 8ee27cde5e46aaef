// Command pdca-action is the program behind action.yml.
package main

import (
	"os"

	"github.com/git-pdca/gh-pdca/internal/action"
)

func main() { os.Exit(action.Main()) }
