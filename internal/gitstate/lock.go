package gitstate

import (
	"errors"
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
	lock, err := tryLock(filepath.Join(r.StateDir(), "locks", strings.ReplaceAll(string(id), "/", "+")))
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", id, err)
	}
	if lock == nil {
		return nil, fault.Heldf("another git pdca is working on %s; wait for it to finish", id)
	}
	return lock.Unlock, nil
}

// tryLock returns nil when the lock is taken.
func tryLock(file string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(file + ".lock")
	if ok, err := lock.TryLock(); err != nil || !ok {
		return nil, err
	}
	return lock, nil
}

// WriteState replaces a file under StateDir whole, or not at all.
func WriteState(file string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(file), ".tmp-*")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), file)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return nil
}
