package load

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// ReadLimited reads a file, cut to limit+1 bytes so that its reader refuses it.
func ReadLimited(name string, limit int) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	text := bytes.NewBuffer([]byte{})
	_, err = text.ReadFrom(io.LimitReader(f, int64(limit)+1))
	return text.Bytes(), errors.Join(err, f.Close())
}
