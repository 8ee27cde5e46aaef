package atomicfile

import (
	"io/fs"
	"os"
)

func replace(file string, data []byte, perm fs.FileMode, _ string) error {
	return os.WriteFile(file, data, perm)
}
