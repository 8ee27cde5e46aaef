package load

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// ReadLimited reads at most limit+1 bytes of a file, so that the caller can tell one that is too large.
func ReadLimited(name string, limit int) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err // It names the step and the file.
	}
	text := bytes.NewBuffer([]byte{})
	_, err = text.ReadFrom(io.LimitReader(f, int64(limit)+1))
	return text.Bytes(), errors.Join(err, f.Close())
}
