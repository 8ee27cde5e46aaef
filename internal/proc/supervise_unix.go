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
		return Exit{}, fmt.Errorf("find our own program: %w", err)
	}
	keepersLifeline, lifeline, err := os.Pipe()
	if err != nil {
		return Exit{}, fmt.Errorf("make a pipe: %w", err)
	}
	defer lifeline.Close()
	messages, keepersMessages, err := os.Pipe()
	if err != nil {
		return Exit{}, errors.Join(fmt.Errorf("make a pipe: %w", err), keepersLifeline.Close())
	}
	defer messages.Close()

	program := cmd.Args[0]
	cmd.Args = append([]string{keeperName, strconv.FormatInt(maxMemory, 10), cmd.Path}, cmd.Args...)
	cmd.Path = self
	cmd.ExtraFiles = []*os.File{lifelineFD - 3: keepersLifeline, messageFD - 3: keepersMessages}
	// A session of its own has no terminal, and a signal to our group misses it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(cmd.Start(), keepersLifeline.Close(), keepersMessages.Close()); err != nil {
		return Exit{}, fmt.Errorf("start %s: %w", program, err)
	}
	stopWatching := context.AfterFunc(ctx, func() { _ = lifeline.Close() })
	defer stopWatching()

	last := lastMessage(messages)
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

// lastMessage reads until the keeper is gone.
func lastMessage(r io.Reader) (last keeperMessage) {
	decoder := json.NewDecoder(r)
	for {
		var next keeperMessage
		if err := decoder.Decode(&next); err != nil {
			return last
		}
		last = next
	}
}
