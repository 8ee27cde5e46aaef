//go:build unix

package atomicfile

import (
	"io/fs"

	"github.com/google/renameio/v2"
)

func replace(file string, data []byte, perm fs.FileMode, tempDir string) error {
	return renameio.WriteFile(file, data, perm, renameio.WithTempDir(tempDir))
}
