package runner

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/roles"
)

const (
	// maxDetail bounds what an error repeats of a runner's words.
	maxDetail = 600
	// maxStderr is enough to hold whole any secret that reaches into the last maxDetail bytes.
	maxStderr = 16 << 10
	// maxLine bounds a line of a vendor's stream. Only a tool's output is ever longer.
	maxLine = 4 * roles.MaxAnswer
)

// readOutput reads a file that a runner may have written, cut just past the
// size of an answer. An absent file is empty. A link or a pipe is refused.
func readOutput(name string) ([]byte, error) {
	info, err := os.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("its %s is not a regular file", filepath.Base(name))
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, roles.MaxAnswer+1))
	return bytes.TrimSpace(data), err
}

// excerpt keeps both ends of a long text: the cause is at one or the other.
func excerpt(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit/2] + " [...] " + text[len(text)-limit/2:]
	}
	return strings.ToValidUTF8(text, "")
}

// tailWriter keeps the last maxStderr bytes that are written to it.
type tailWriter []byte

func (t *tailWriter) Write(p []byte) (int, error) {
	*t = append(*t, p[max(0, len(p)-maxStderr):]...)
	*t = (*t)[max(0, len(*t)-maxStderr):]
	return len(p), nil
}

// end returns the last maxDetail bytes. It masks before it cuts, since part of a secret is not recognised.
func (t tailWriter) end(mask func(string) string) string {
	text := mask(string(t))
	return strings.TrimSpace(text[max(0, len(text)-maxDetail):])
}

// lineWriter hands over each line that is written to it, cut at maxLine.
type lineWriter struct {
	each    func(line []byte)
	pending []byte
}

func (l *lineWriter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		room := maxLine - len(l.pending)
		l.pending = append(l.pending, part[:min(len(part), room)]...)
		if bytes.HasSuffix(part, []byte("\n")) {
			l.flush()
		}
	}
	return len(p), nil
}

// flush hands over a last line that has no newline.
func (l *lineWriter) flush() {
	if len(l.pending) > 0 {
		l.each(l.pending)
	}
	l.pending = l.pending[:0]
}
