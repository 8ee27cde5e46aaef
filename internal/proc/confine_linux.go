package proc

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// A confiner is a copy of our own binary that enters a fence and then becomes
// the program that is to be confined. Its arguments are one of these flags, the
// Fence as JSON, and the program's argv.
const (
	confineFlag = "--git-pdca-confine"
	// maskFlag is for a confiner that has a mount namespace of its own.
	maskFlag = "--git-pdca-mask"
)

// cannotStart is the shell's exit code for a program that it cannot run.
const cannotStart = 126

// Confine returns the argv that runs argv inside a fence. If the fence cannot
// be raised, the program is not run.
func Confine(argv []string, fence Fence) ([]string, error) {
	self, err := ownExecutable()
	if err != nil {
		return nil, fmt.Errorf("find our own program: %w", err)
	}
	encoded, err := json.Marshal(fence)
	if err != nil {
		return nil, fmt.Errorf("encode the fence: %w", err)
	}
	return append([]string{self, confineFlag, string(encoded)}, argv...), nil
}

// runIfConfiner does a confiner's work and never returns, if this process was started as one.
func runIfConfiner() {
	if len(os.Args) < 4 {
		return
	}
	flag, fence, argv := os.Args[1], os.Args[2], os.Args[3:]
	if flag != confineFlag && flag != maskFlag {
		return
	}
	// A fence binds one thread, which must be the one that calls execve.
	runtime.LockOSThread()
	err := execConfined(flag, fence, argv)
	fmt.Fprintf(os.Stderr, "start %s: %v\n", argv[0], err)
	syscall.Exit(cannotStart)
}

// execConfined replaces this process by argv, inside the fence. It returns only if that fails.
func execConfined(flag, encodedFence string, argv []string) error {
	var fence Fence
	if err := json.Unmarshal([]byte(encodedFence), &fence); err != nil {
		return fmt.Errorf("read the fence: %w", err)
	}
	switch {
	case flag == maskFlag:
		// If masking fails, Landlock does the denying. If it works, Landlock is
		// entered all the same: it forbids unmounting, and looking through /proc.
		if err := fence.Read.mask(); err == nil {
			fence.Read.Deny, fence.Env = nil, nil
		}
		if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
			return fmt.Errorf("give up the right to mount: %w", err)
		}
	case fence.Write == nil:
		continueInNamespace()
	}
	for name, value := range fence.Env {
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("set %s: %w", name, err)
		}
	}
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	if err := fence.enter(); err != nil {
		return fmt.Errorf("confine it with Landlock: %w", err)
	}
	return syscall.Exec(program, argv, os.Environ())
}
