package gitstate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Lock takes the loop's OS lock, which all checkouts share and which ends with
// the process. It refuses at once if another driver has it.
func (r *Repo) Lock(id record.LoopID) (unlock func() error, err error) {
	r.awaitOrphans()
	lock, err := TryLock(filepath.Join(r.StateDir(), "locks", strings.ReplaceAll(string(id), "/", "+")))
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", id, err)
	}
	if lock == nil {
		return nil, fault.Heldf("another git pdca is working on %s; wait for it to finish", id)
	}
	return lock.Unlock, nil
}

// TryLock returns nil when the lock is taken.
func TryLock(file string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(file + ".lock")
	if ok, err := lock.TryLock(); err != nil || !ok {
		return nil, err
	}
	return lock, nil
}
