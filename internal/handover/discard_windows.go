package handover

import (
	"os"

	"golang.org/x/sys/windows"
)

// discardInput drops what has been typed and not read.
func discardInput(terminal *os.File) error {
	return windows.FlushConsoleInputBuffer(windows.Handle(terminal.Fd()))
}
