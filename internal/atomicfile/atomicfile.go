// Package atomicfile replaces files whole, so that a full disk or a kill leaves a file as it was.
// Windows has no such rename, and there a file is written in place.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// Write is os.WriteFile, done whole or not at all. It makes the file's directory.
// A file that exists keeps its permissions.
func Write(file string, data []byte, perm fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	err := maybe.WriteFile(file, data, perm)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("write %s: %w", file, cause.Err) // The temporary name tells nobody anything.
	}
	return err
}

// WritePrivate is Write for a file that only its owner may read.
func WritePrivate(file string, data []byte) error { return Write(file, data, 0o600) }
