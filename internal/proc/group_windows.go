package proc

import (
	"os/exec"
	"syscall"
	"time"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// askToStop kills the process: Windows has no gentler way that reaches every program.
func askToStop(cmd *exec.Cmd) error { return cmd.Process.Kill() }

// HasTerminal is always true: here any process can open a console.
func HasTerminal() bool { return true }

// WorkIn does nothing: here a process cannot inherit a lock.
func (*Cmd) WorkIn(string) (done func()) { return func() {} }

// AwaitWork has nothing to wait for.
func AwaitWork(string, time.Duration) {}
