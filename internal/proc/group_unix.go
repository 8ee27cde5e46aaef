//go:build unix

package proc

import (
	"errors"
	"os"
	"syscall"
	"time"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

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
