//go:build unix && !linux

package handover

import (
	"os"

	"golang.org/x/sys/unix"
)

// discardInput drops what has been typed and not read, even half a line.
func discardInput(terminal *os.File) error {
	return unix.IoctlSetPointerInt(int(terminal.Fd()), unix.TIOCFLUSH, unix.TCIFLUSH)
}
