package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Covering a denied directory with an empty one spares the directories above
// it, in which Landlock alone would leave new files unreadable. It takes a
// mount namespace, which not every system grants.

// continueInNamespace starts this confiner again, with maskFlag, in a mount
// namespace of its own, and exits as that child does. It returns if the system
// grants no such namespace.
func continueInNamespace() {
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS}
	uid, gid := os.Geteuid(), os.Getegid()
	if uid != 0 {
		// Only root may mount, but anyone may in a user namespace of their own.
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN}
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
	}
	argv := slices.Concat(os.Args[:1], []string{maskFlag}, os.Args[2:])
	child, err := os.StartProcess(argv[0], argv,
		&os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}, Sys: attr})
	if err != nil {
		return
	}
	state, err := child.Wait()
	if err != nil {
		syscall.Exit(cannotStart)
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		if status.Signal() == syscall.SIGKILL {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL) // It does not return.
		}
		syscall.Exit(128 + int(status.Signal()))
	}
	syscall.Exit(state.ExitCode())
}

// mask covers the denied directories, and puts back what is allowed inside them.
func (r Region) mask() error {
	cwd, err := unix.Getwd()
	if err != nil {
		return fmt.Errorf("find the working directory: %w", err)
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("keep our mounts from the host: %w", err)
	}
	denied := realPaths(r.Deny)
	// What is allowed inside a denied directory is opened while it can still be reached.
	kept := map[string]*os.File{}
	for _, path := range realPaths(r.Allow) {
		if !slices.ContainsFunc(denied, func(dir string) bool { return strings.HasPrefix(path, dir+"/") }) {
			continue
		}
		kept[path], err = os.OpenFile(path, unix.O_PATH, 0)
		if err != nil {
			return err
		}
	}
	for _, dir := range denied {
		err := unix.Mount("tmpfs", dir, "tmpfs", 0, "mode=700,size=1m")
		// A directory inside one that is covered is gone already.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cover %s: %w", dir, err)
		}
	}
	for path, f := range kept {
		if err := mountAt(path, f); err != nil {
			return fmt.Errorf("put back %s: %w", path, err)
		}
	}
	// From the old working directory, ".." would lead under the cover.
	return unix.Chdir(cwd)
}

// mountAt makes an open file or directory appear at path.
func mountAt(path string, f *os.File) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(path, 0o700)
	} else {
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600))
	}
	if err != nil {
		return err
	}
	return unix.Mount(fmt.Sprint("/proc/self/fd/", f.Fd()), path, "", unix.MS_BIND|unix.MS_REC, "")
}
