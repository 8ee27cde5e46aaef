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
	dir := filepath.Join(r.StateDir(), "locks")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("lock %s: %w", id.Short(), err)
	}
	lock := flock.New(filepath.Join(dir, strings.ReplaceAll(string(id), "/", "+")+".lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", id.Short(), err)
	}
	if !locked {
		return nil, fault.Heldf("another git pdca is working on %s; wait for it to finish", id.Short())
	}
	return lock.Unlock, nil
}
