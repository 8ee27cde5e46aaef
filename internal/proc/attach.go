package proc

import (
	"bytes"
	"context"
	"io"
	"os"
	"syscall"
)

// Attach runs a trusted program on the user's own streams, and waits for it however long they take.
// An interrupt reaches it from the terminal, so we do not end it: a pager goes on after one.
// It is no error that they stop reading.
func Attach(ctx context.Context, c Cmd, stdout, stderr io.Writer) error {
	ctx = context.WithoutCancel(ctx)
	cmd := c.command(ctx)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	err := cmd.Run()
	if err != nil && readerLeft(cmd.ProcessState) {
		return nil
	}
	return waitError(ctx, err, &bytes.Buffer{})
}

// readerLeft reports whether a broken pipe or an interrupt ended a process. Git exits with 128 plus the signal.
func readerLeft(state *os.ProcessState) bool {
	if state == nil {
		return false
	}
	signal := syscall.Signal(state.ExitCode() - 128)
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		signal = status.Signal()
	}
	return signal == syscall.SIGPIPE || signal == syscall.SIGINT
}
