//go:build unix

package proc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Shell returns the argv that runs command in a POSIX shell.
func Shell(command string) []string { return []string{"/bin/sh", "-c", command} }

// contain runs cmd under a keeper, and ends it when ctx ends.
func contain(ctx context.Context, cmd *exec.Cmd, maxMemory int64) (Exit, error) {
	self, err := ownExecutable()
	if err != nil {
		return Exit{}, err
	}
	lifeline, held, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer held.Close()
	reports, reporter, err := os.Pipe()
	if err != nil {
		return Exit{}, errors.Join(err, lifeline.Close())
	}
	defer reports.Close()

	program := cmd.Args[0]
	cmd.Path, cmd.Args = self, append([]string{keeperName, strconv.FormatInt(maxMemory, 10), cmd.Path}, cmd.Args...)
	cmd.ExtraFiles = []*os.File{lifelineFD - 3: lifeline, reportFD - 3: reporter}
	// A session of its own has no terminal, and a signal to our group misses it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(cmd.Start(), lifeline.Close(), reporter.Close()); err != nil {
		return Exit{}, fmt.Errorf("start %s: %w", program, err)
	}
	defer context.AfterFunc(ctx, func() { _ = held.Close() })()

	last := lastReport(reports)
	if last.Exit == nil && last.Group != 0 {
		// Someone killed the keeper. The command's group is all that we can still reach.
		_ = syscall.Kill(-last.Group, syscall.SIGKILL)
	}
	err = drain(cmd)
	switch {
	case last.Problem != "":
		return Exit{}, fmt.Errorf("run %s: %s", program, last.Problem)
	case last.Exit == nil:
		return Exit{}, fmt.Errorf("run %s: its supervisor ended early (%v)", program, cmd.ProcessState)
	}
	return *last.Exit, err
}

// lastReport reads until the keeper is gone.
func lastReport(r io.Reader) (last report) {
	for decoder := json.NewDecoder(r); ; {
		var next report
		if decoder.Decode(&next) != nil {
			return last
		}
		last = next
	}
}
