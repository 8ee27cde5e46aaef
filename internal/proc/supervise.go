package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	// drainLimit bounds the wait for output from a process that we could not
	// end, such as one that became another user.
	drainLimit = 5 * time.Second
	// pollInterval is how often a job's processes are looked at, where they must be.
	pollInterval = 250 * time.Millisecond
)

// Job is an untrusted command that may run for long. Its Stdin must come to an end.
type Job struct {
	Cmd
	// Stdout and Stderr may be nil. The same writer for both gets them merged, in order.
	Stdout, Stderr io.Writer
	// Timeout is the time limit; zero means none.
	Timeout time.Duration
	// MaxMemory ends the job when its processes together hold more bytes; zero
	// means no limit. It is checked a few times a second, and not on macOS.
	MaxMemory int64
}

// Exit says how a Job ended.
type Exit struct {
	// Code is -1 if a signal or a limit ended the command.
	Code        int
	TimedOut    bool
	OutOfMemory bool
	// Signal names the signal that ended the command, such as "SIGKILL".
	Signal   string
	Duration time.Duration
	// PeakMemory is the most that one of its processes held, in bytes; 0 is unknown.
	PeakMemory int64
}

// Supervise runs a job away from our terminal. No process that the job started
// outlives it: not after its exit, its time limit, the end of ctx, or our own
// death. The error is nil however the command ended, unless it could not be
// run, a writer refused its output, or ctx ended.
func Supervise(ctx context.Context, j Job) (Exit, error) {
	if !canStartHelpers {
		return Exit{}, errNoHelpers
	}
	if ctx.Err() != nil {
		return Exit{}, context.Cause(ctx)
	}
	cmd, err := j.prepare()
	if err != nil {
		return Exit{}, err
	}
	limited := ctx
	if j.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, j.Timeout)
		defer cancel()
	}

	started := time.Now()
	exit, err := contain(limited, cmd, j.MaxMemory)
	exit.Duration = time.Since(started)
	if exit.TimedOut || exit.OutOfMemory {
		exit.Code = -1
	}
	if ctx.Err() != nil {
		exit.TimedOut = false
		return exit, context.Cause(ctx)
	}
	return exit, err
}

// prepare returns the job's command, or why it cannot start.
func (j Job) prepare() (*exec.Cmd, error) {
	if len(j.Argv) == 0 {
		return nil, errors.New("no program to run")
	}
	dir, err := filepath.Abs(j.Dir)
	if err != nil {
		return nil, fmt.Errorf("working directory: %w", err)
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("working directory: %w", err)
	}
	cmd := exec.Command(j.Argv[0], j.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, j.Env, drainLimit
	cmd.Env = append(cmd.Environ(), "PWD="+dir)
	// os/exec hands a file, which may be our terminal, straight to the child.
	// Anything else gets a pipe.
	if j.Stdin != nil {
		cmd.Stdin = struct{ io.Reader }{j.Stdin}
	}
	if j.Stdout != nil {
		cmd.Stdout = struct{ io.Writer }{j.Stdout}
	}
	if j.Stderr != nil {
		cmd.Stderr = struct{ io.Writer }{j.Stderr}
	}
	return cmd, cmd.Err
}

// drain waits for a command that has ended and for the last of its output.
func drain(cmd *exec.Cmd) error {
	err := cmd.Wait()
	_, exited := errors.AsType[*exec.ExitError](err)
	if exited || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}
