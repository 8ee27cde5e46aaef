//go:build unix

package proc

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// askToStop sends SIGTERM to a process, and to its whole group if it has its own.
func askToStop(cmd *exec.Cmd) error {
	if cmd.SysProcAttr != nil && cmd.SysProcAttr.Setpgid {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) // It may have ended.
		return nil
	}
	return cmd.Process.Signal(syscall.SIGTERM)
}

// HasTerminal reports whether a process that we start could ask a person something, whatever its streams are.
func HasTerminal() bool {
	tty, err := os.Open("/dev/tty")
	return err == nil && tty.Close() == nil
}

// WorkIn makes AwaitWork(dir) wait until done is called or, should we be killed
// first, until the process has ended. On a file system without locks it does nothing.
func (c *Cmd) WorkIn(dir string) (done func()) {
	f, err := os.Open(dir)
	if err != nil {
		return func() {}
	}
	// The process shares the open file, and so the lock.
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_SH)
	c.inherit = append(c.inherit, f)
	return func() { unlock(f) }
}

// AwaitWork waits for the processes that work in dir, up to a limit.
func AwaitWork(dir string, limit time.Duration) {
	f, err := os.Open(dir)
	if err != nil {
		return
	}
	defer unlock(f)
	deadline := time.Now().Add(limit)
	for time.Now().Before(deadline) {
		err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// unlock also takes the lock from any daemon that has inherited the file.
func unlock(f *os.File) {
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN)
	_ = f.Close() // Nothing was written.
}
