// Package quiet keeps Starlark from warning on every command, hooks included,
// where `ulimit -v` refuses it 4 GB of address space. It works without them.
//
// Starlark warns through the standard logger while its variables are
// initialised, which is before main. Go initialises packages in the order of
// their paths, as far as their imports allow, so this one comes first for as
// long as it imports nothing that Starlark does not.
package quiet

import (
	"io"
	"log"
)

var original = mute()

func mute() io.Writer {
	w := log.Writer()
	log.SetOutput(io.Discard)
	return w
}

// End gives the standard logger its output back. A program that links Starlark calls it first.
func End() { log.SetOutput(original) }
