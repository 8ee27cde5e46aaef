// Package atomicfile replaces files whole, so that a full disk or a kill leaves a file as it was.
// Windows has no such rename, and there a file is written in place.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write is os.WriteFile, done whole or not at all. It makes the file's directory.
// A file that exists keeps its permissions.
func Write(file string, data []byte, perm fs.FileMode) error { return write(file, data, perm, "") }

// WritePrivate is Write for a file that only its owner may read. It is prepared in its own directory.
func WritePrivate(file string, data []byte) error {
	return write(file, data, 0o600, filepath.Dir(file))
}

// write prepares the file in tempDir. If that is "", it prefers the system's temporary
// directory, so that a kill leaves nothing among the user's files. Finding that out costs two more files.
func write(file string, data []byte, perm fs.FileMode, tempDir string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	err := replace(file, data, perm, tempDir)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("write %s: %w", file, cause.Err) // The temporary name tells nobody anything.
	}
	return err
}
