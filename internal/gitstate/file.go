package gitstate

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// WriteState replaces a file under StateDir whole, or not at all.
func WriteState(file string, data []byte) error { return WriteWhole(file, data, 0o600) }

// WriteWhole is os.WriteFile, but a full disk or a kill leaves the file as it
// was. It makes the file's directory.
func WriteWhole(file string, data []byte, perm fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	temp, err := os.OpenFile(filepath.Join(filepath.Dir(file), ".tmp-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err == nil {
		err = replace(file, temp, data)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("write %s: %w", file, cause.Err) // The temporary name tells nobody anything.
	}
	return err
}

func replace(file string, temp *os.File, data []byte) error {
	_, err := temp.Write(data)
	if old, statErr := os.Stat(file); err == nil && statErr == nil {
		err = temp.Chmod(old.Mode().Perm())
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), file)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return nil
}

// DiskFull reports whether the repository's disk has next to no room. Git often
// says only that it could not write.
func (r *Repo) DiskFull() bool {
	dir, err := os.MkdirTemp(r.CommonDir, ".tmp-")
	if err == nil {
		defer os.RemoveAll(dir)
		// A ref takes a few directories, a lock file and a log.
		err = WriteState(filepath.Join(dir, "a", "b", "c", "d", "probe"), make([]byte, 64<<10))
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
