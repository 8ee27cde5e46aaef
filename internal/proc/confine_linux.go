package proc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// confineFlag makes our own binary enter a fence and become another program.
const confineFlag = "--git-pdca-confine"

// cannotStart is the shell's exit code for a program that it cannot run.
const cannotStart = 126

// Rights from landlock(7). Listing a directory is left free, since names alone give little away.
const (
	readRights = unix.LANDLOCK_ACCESS_FS_READ_FILE
	fileRights = readRights | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	// moveRight is refused unless it is granted. Even then no move or link can gain a file more rights.
	moveRight   = unix.LANDLOCK_ACCESS_FS_REFER
	writeRights = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_TRUNCATE

	// oldestLandlock is the first version that has all of these rights, from Linux 6.2.
	oldestLandlock = 3
)

// CanConfine reports whether the kernel can enforce a Fence.
func CanConfine() bool {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return errno == 0 && version >= oldestLandlock
}

// Confine returns the argv that runs argv inside a fence. If the fence cannot
// be raised, the program is not run.
func Confine(argv []string, fence Fence) ([]string, error) {
	self, err := ownExecutable()
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(fence)
	return append([]string{self, confineFlag, string(encoded)}, argv...), err
}

// runIfConfiner enters a fence and becomes another program, if this process was started to.
func runIfConfiner() {
	if len(os.Args) < 4 || os.Args[1] != confineFlag && os.Args[1] != maskFlag {
		return
	}
	// A fence binds one thread, which must be the one that calls execve.
	runtime.LockOSThread()
	fmt.Fprintf(os.Stderr, "start %s: %v\n", os.Args[3], become(os.Args[2], os.Args[3:]))
	syscall.Exit(cannotStart)
}

func become(encoded string, argv []string) error {
	var fence Fence
	if err := json.Unmarshal([]byte(encoded), &fence); err != nil {
		return err
	}
	switch {
	case os.Args[1] == maskFlag:
		// Landlock is entered all the same: it forbids unmounting, and looking through /proc.
		if fence.Read.mask() == nil {
			fence.Read.Deny, fence.Env = nil, nil
		}
		if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
			return err
		}
	case fence.Write == nil:
		inNamespace()
	}
	for name, value := range fence.Env {
		if err := os.Setenv(name, value); err != nil {
			return err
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

func (f Fence) enter() error {
	regions := map[uint64]Region{readRights: f.Read, moveRight: {Allow: []string{"/"}}}
	if f.Write != nil {
		regions[writeRights] = *f.Write
	}
	var attr unix.LandlockRulesetAttr
	for rights := range regions {
		attr.Handled_access_fs |= rights
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	for rights, region := range regions {
		denied := existing(region.Deny)
		for _, path := range existing(region.Allow) {
			if err := allow(ruleset, rights, path, denied); err != nil {
				return err
			}
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// existing returns the real paths of those that can be reached.
func existing(paths []string) (reached []string) {
	for _, path := range paths {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			reached = append(reached, resolved)
		}
	}
	return reached
}

func allow(ruleset uintptr, rights uint64, path string, denied []string) error {
	if slices.Contains(denied, path) {
		return nil
	}
	prefix := strings.TrimSuffix(path, "/") + "/"
	var inside []string
	for _, d := range denied {
		if strings.HasPrefix(d, prefix) {
			inside = append(inside, d)
		}
	}
	if len(inside) == 0 {
		return addRule(ruleset, rights, path)
	}
	entries, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	// A directory that we cannot list still leads to those that we know of.
	names := map[string]bool{}
	for _, d := range inside {
		name, _, _ := strings.Cut(d[len(prefix):], "/")
		names[name] = true
	}
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	for name := range names {
		if err := allow(ruleset, rights, prefix+name, inside); err != nil {
			return err
		}
	}
	return nil
}

// addRule leaves out a path that is gone or out of our reach, and a link, which
// is judged by its target. Leaving a path out only denies more.
func addRule(ruleset uintptr, rights uint64, path string) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		return nil
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	// EBADFD is a file of the kernel's own, such as a mounted namespace.
	if errno != 0 && errno != unix.EBADFD {
		return fmt.Errorf("%s: %w", path, errno)
	}
	return nil
}
