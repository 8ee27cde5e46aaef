package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	// The library's own rules follow symbolic links, and fail at a path that is
	// out of reach. A fence must do neither, so it is built from the typed calls.
	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Rights from landlock(7). Listing a directory is left free, since names alone give little away.
const (
	readRights  = landlock.AccessFSReadFile
	writeRights = landlock.AccessFSWriteFile | landlock.AccessFSTruncate |
		landlock.AccessFSRemoveDir | landlock.AccessFSRemoveFile |
		landlock.AccessFSMakeChar | landlock.AccessFSMakeDir | landlock.AccessFSMakeReg | landlock.AccessFSMakeSock |
		landlock.AccessFSMakeFifo | landlock.AccessFSMakeBlock | landlock.AccessFSMakeSym
	// moveRight is refused unless it is granted. Even then no move or link can gain a file more rights.
	moveRight = landlock.AccessFSRefer
	// fileRights are the only ones that can be granted on what is not a directory.
	fileRights = landlock.AccessFSReadFile | landlock.AccessFSWriteFile | landlock.AccessFSTruncate

	// oldestLandlock is the first version that has all of these rights, from Linux 6.2.
	oldestLandlock = 3
)

// CanConfine reports whether the kernel can enforce a Fence.
func CanConfine() bool {
	version, err := landlock.LandlockGetABIVersion()
	return err == nil && version >= oldestLandlock
}

// enter confines the calling thread, and all that it starts, for good.
func (f Fence) enter() error {
	regions := map[uint64]Region{readRights: f.Read, moveRight: {Allow: []string{"/"}}}
	if f.Write != nil {
		regions[writeRights] = *f.Write
	}
	var limited landlock.RulesetAttr
	for rights := range regions {
		limited.HandledAccessFS |= rights
	}
	fd, err := landlock.LandlockCreateRuleset(&limited, 0)
	if err != nil {
		return fmt.Errorf("create a ruleset: %w", err)
	}
	for rights, region := range regions {
		denied := realPaths(region.Deny)
		for _, path := range realPaths(region.Allow) {
			if err := ruleset(fd).allowExcept(rights, path, denied); err != nil {
				return err
			}
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("give up new privileges: %w", err)
	}
	if err := landlock.LandlockRestrictSelf(fd, 0); err != nil {
		return fmt.Errorf("enforce the ruleset: %w", err)
	}
	return nil
}

// realPaths resolves the links in paths, and leaves out those that cannot be reached.
func realPaths(paths []string) []string {
	var reached []string
	for _, path := range paths {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			reached = append(reached, resolved)
		}
	}
	return reached
}

// ruleset is the file descriptor of a Landlock ruleset.
type ruleset int

// allowExcept grants rights on all at or below path that is not denied. Landlock
// can only allow whole trees, so the way down to a denied path gets no rule and
// each entry beside that way gets its own:
//
//	/            no rule
//	├─ usr       rule
//	└─ home      no rule
//	   ├─ src    rule
//	   └─ .ssh   denied
func (r ruleset) allowExcept(rights uint64, path string, denied []string) error {
	if slices.Contains(denied, path) {
		return nil
	}
	prefix := strings.TrimSuffix(path, "/") + "/"
	var deniedInside []string
	names := map[string]bool{}
	for _, d := range denied {
		if rest, ok := strings.CutPrefix(d, prefix); ok {
			deniedInside = append(deniedInside, d)
			// A directory that we cannot list still leads to the entries that we know of.
			name, _, _ := strings.Cut(rest, "/")
			names[name] = true
		}
	}
	if len(deniedInside) == 0 {
		return r.allow(rights, path)
	}
	entries, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	for name := range names {
		if err := r.allowExcept(rights, prefix+name, deniedInside); err != nil {
			return err
		}
	}
	return nil
}

// allow adds one rule. It leaves out a path that is gone or out of our reach,
// and a link, which is judged by its target. Leaving a path out only denies more.
func (r ruleset) allow(rights uint64, path string) error {
	fd, kind, ok := openPath(path)
	if !ok {
		return nil
	}
	defer func() { _ = unix.Close(fd) }()
	if kind == unix.S_IFLNK {
		return nil
	}
	if kind != unix.S_IFDIR {
		rights &= fileRights
	}
	err := landlock.LandlockAddPathBeneathRule(int(r), &landlock.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd},
		0)
	// EBADFD is a file of the kernel's own, such as a mounted namespace.
	if err != nil && !errors.Is(err, unix.EBADFD) {
		return fmt.Errorf("allow %s: %w", path, err)
	}
	return nil
}

// openPath opens a path without following a link at its end, and says what kind of file it is.
func openPath(path string) (fd int, kind uint32, ok bool) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, 0, false
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		_ = unix.Close(fd)
		return 0, 0, false
	}
	return fd, stat.Mode & unix.S_IFMT, true
}
