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

// maskFlag is confineFlag for a process that has a mount namespace of its own.
const maskFlag = "--git-pdca-mask"

// inNamespace goes on in a child with a mount namespace, and exits as that
// does. It returns if there is none to be had.
func inNamespace() {
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		attr.Cloneflags, attr.AmbientCaps = unix.CLONE_NEWNS|unix.CLONE_NEWUSER, []uintptr{unix.CAP_SYS_ADMIN}
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
	}
	argv := slices.Concat(os.Args[:1], []string{maskFlag}, os.Args[2:])
	child, err := os.StartProcess(argv[0], argv, &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}, Sys: attr})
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
		return err
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return err
	}
	denied, kept := existing(r.Deny), map[string]*os.File{}
	for _, path := range existing(r.Allow) {
		if slices.ContainsFunc(denied, func(dir string) bool { return strings.HasPrefix(path, dir+"/") }) {
			if kept[path], err = os.OpenFile(path, unix.O_PATH, 0); err != nil {
				return err
			}
		}
	}
	for _, dir := range denied {
		// One inside another is gone already.
		if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "mode=700,size=1m"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for path, f := range kept {
		info, err := f.Stat()
		if err == nil && info.IsDir() {
			err = os.MkdirAll(path, 0o700)
		} else if err == nil {
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600))
		}
		if err = errors.Join(err, unix.Mount(fmt.Sprint("/proc/self/fd/", f.Fd()), path, "", unix.MS_BIND|unix.MS_REC, "")); err != nil {
			return err
		}
	}
	// From the old working directory, ".." would lead under the cover.
	return unix.Chdir(cwd)
}
