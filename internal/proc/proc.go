// Package proc is the only package that starts processes.
package proc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// stopGrace is how long a process has to end once it was asked to.
const stopGrace = 5 * time.Second

// Cmd describes a process.
type Cmd struct {
	// Argv is the program and its arguments. No shell reads them.
	Argv []string
	// Dir is the working directory; empty means ours.
	Dir string
	// Env is the whole environment; nil means ours.
	Env   []string
	Stdin io.Reader
	// Shielded lets the process finish even if we are interrupted or killed.
	// It suits short commands that would otherwise leave a lock file behind.
	Shielded bool
	// OwnGroup keeps a kill of our process group from the process, which then cannot read
	// from a terminal. Unlike a Shielded one, it is asked to stop when the context ends.
	OwnGroup bool

	// inherit stays open in the process.
	inherit []*os.File
}

// ExitError reports a process that ran and did not exit 0.
type ExitError struct {
	Code   int
	Stderr string
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("exit status %d", e.Code)
	}
	return e.Stderr
}

// ExitCode returns the code of the ExitError in err's chain, or -1.
func ExitCode(err error) int {
	if e, ok := errors.AsType[*ExitError](err); ok {
		return e.Code
	}
	return -1
}

// LookPath finds a program on PATH.
func LookPath(name string) (string, error) { return exec.LookPath(name) }

// Output runs a trusted, short-lived program and returns its standard output,
// which is also returned beside an ExitError.
func Output(ctx context.Context, c Cmd) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := c.command(ctx)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	return stdout.Bytes(), waitError(ctx, err, &stderr)
}

// Pipe is a running process that answers requests.
type Pipe struct {
	In  io.WriteCloser
	Out *bufio.Reader

	out  io.Closer
	wait func() error
}

// Start starts a process with pipes to its standard input and output.
func Start(ctx context.Context, c Cmd) (*Pipe, error) {
	var stderr bytes.Buffer
	cmd := c.command(ctx)
	cmd.Stderr = &stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	wait := func() error { return waitError(ctx, cmd.Wait(), &stderr) }
	return &Pipe{In: in, Out: bufio.NewReaderSize(out, 64<<10), out: out, wait: wait}, nil
}

// Close closes both pipes and waits for the process.
func (p *Pipe) Close() error {
	return errors.Join(p.In.Close(), p.out.Close(), p.wait())
}

func (c Cmd) command(ctx context.Context) *exec.Cmd {
	if c.Shielded {
		ctx = context.WithoutCancel(ctx)
	}
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.ExtraFiles = c.Dir, c.Env, c.Stdin, c.inherit
	if c.Shielded || c.OwnGroup {
		cmd.SysProcAttr = ownGroup()
	}
	// Git removes its lock files when it is asked to stop, and leaves them when it is killed.
	cmd.Cancel = func() error {
		time.AfterFunc(stopGrace, func() { _ = cmd.Process.Kill() }) // It has usually ended.
		return askToStop(cmd)
	}
	return cmd
}

// waitError turns a bad exit into an ExitError or, if ctx ended the process, into the cause of that.
func waitError(ctx context.Context, err error, stderr *bytes.Buffer) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	switch {
	case !ok:
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return &ExitError{Code: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
}
