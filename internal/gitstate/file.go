package gitstate

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
)

// DiskFull reports whether the repository's disk has next to no room. Git often
// says only that it could not write.
func (r *Repo) DiskFull() bool {
	dir, err := os.MkdirTemp(r.CommonDir, ".tmp-")
	if err == nil {
		defer os.RemoveAll(dir)
		// A ref takes a few directories, a lock file and a log.
		err = atomicfile.WritePrivate(filepath.Join(dir, "a", "b", "c", "d", "probe"), make([]byte, 64<<10))
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
