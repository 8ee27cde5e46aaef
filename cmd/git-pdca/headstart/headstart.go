// Package headstart starts git while Go is still initialising the libraries,
// which takes about as long. It must import none of them: a package is
// initialised after its imports.
package headstart

import (
	"os"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate/launch"
)

func init() {
	if len(os.Args) < 2 || slices.Contains(os.Args, "-h") || slices.Contains(os.Args, "--help") {
		return
	}
	// Hooks and agents run these all day, and each opens the repository at once.
	switch os.Args[1] {
	case "status", "check", "next", "gates", "show", "queue", "hooks":
		launch.Early()
	}
}
