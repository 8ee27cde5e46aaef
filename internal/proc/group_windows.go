package proc

import (
	"syscall"
	"time"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// WorkIn does nothing: here a process cannot inherit a lock.
func (*Cmd) WorkIn(string) (done func()) { return func() {} }

// AwaitWork has nothing to wait for.
func AwaitWork(string, time.Duration) {}
