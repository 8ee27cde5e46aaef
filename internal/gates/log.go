package gates

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// A log holds this much of a run's beginning and of its end.
const (
	logHead = 8 << 20
	logTail = 1 << 20
)

// LogPath is where the log of a row is, until it is pruned. A failure and a
// later pass on the same content have one each.
func LogPath(stateDir string, row record.GateResult) string {
	content := record.NewFields("log").Add(string(row.Definition), string(cmp.Or(row.Inputs, row.Tree))).Digest()
	return filepath.Join(store(stateDir).logs(), fmt.Sprintf("%s-%s-%s.log", row.ID, content.Short(), row.Result))
}

func (s *session) draftLog() (*os.File, error) {
	f, err := createDraft(s.store.logs())
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drafts = append(s.drafts, f.Name())
	return f, nil
}

// keepLog shows a row's draft log and gives it its lasting name.
func (s *session) keepLog(row *Row) error {
	draft := row.Log
	if s.Output != nil {
		if err := copyFile(s.Output, draft); err != nil {
			return err
		}
	}
	row.Log = LogPath(s.StateDir, row.GateResult)
	return os.Rename(draft, row.Log)
}

func copyFile(to io.Writer, name string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, f)
	return errors.Join(err, f.Close())
}

// logWriter passes on the beginning and the end of any amount of output, with
// secrets masked. It writes whole lines, so no secret is split between writes.
type logWriter struct {
	out   io.Writer
	scrub *scrubber
	err   error

	total int64
	// pending is not yet written: the open line, or all that is kept past the head.
	pending []byte
	// pastHead is set once the head has been written in full.
	pastHead bool
	// dropped counts the bytes that fell out of pending.
	dropped int64
	// recent is the last of what was written.
	recent []byte
}

// Write never fails, so a full disk cannot break the gate's pipe and pass for
// a verdict. Close reports the error.
func (w *logWriter) Write(p []byte) (int, error) {
	w.total += int64(len(p))
	held := len(w.pending)
	w.pending = append(w.pending, p...)
	if w.pastHead {
		w.dropAllButTail()
		return len(p), nil
	}
	if newline := bytes.LastIndexByte(p, '\n'); newline >= 0 {
		end := held + newline + 1
		w.emit(w.scrub.secrets.MaskValues(string(w.pending[:end])))
		w.pending = slices.Delete(w.pending, 0, end)
	}
	// An open line waits for its end, up to the size of the tail.
	if len(w.pending) > logTail {
		w.emitLongLine()
	}
	if w.total >= logHead {
		w.pastHead = true
		// Growing to this size bit by bit would leave several times as much garbage.
		w.pending = slices.Grow(w.pending, 2*logTail+len(p))
	}
	return len(p), nil
}

// dropAllButTail waits until twice the tail is pending, so that few bytes are copied twice.
func (w *logWriter) dropAllButTail() {
	if len(w.pending) <= 2*logTail {
		return
	}
	extra := len(w.pending) - logTail
	w.dropped += int64(extra)
	w.pending = slices.Delete(w.pending, 0, extra)
}

// emitLongLine writes most of a very long line, holding back what may begin a secret.
func (w *logWriter) emitLongLine() {
	masked := w.scrub.secrets.MaskValues(string(w.pending))
	end := max(0, len(masked)-w.scrub.edge)
	w.emit(masked[:end])
	w.pending = append(w.pending[:0], masked[end:]...)
}

// Close writes what is pending, and returns the first error of any write.
func (w *logWriter) Close() error {
	rest := w.scrub.secrets.MaskValues(string(w.pending))
	if w.dropped > 0 {
		// The cut may have left the end of a secret.
		rest = rest[min(len(rest), w.scrub.edge):]
		w.emit(fmt.Sprintf("\n[git pdca left out about %d MiB here]\n", w.dropped>>20))
	}
	w.emit(rest)
	if rest != "" && rest[len(rest)-1] != '\n' {
		w.emit("\n")
	}
	return w.err
}

func (w *logWriter) emit(text string) {
	if w.err == nil {
		_, w.err = io.WriteString(w.out, text)
	}
	width := w.scrub.width()
	w.recent = append(w.recent, text[max(0, len(text)-width):]...)
	if len(w.recent) > 2*width {
		w.recent = append(w.recent[:0], w.end()...)
	}
}

// end returns the last of what was written.
func (w *logWriter) end() []byte { return w.recent[max(0, len(w.recent)-w.scrub.width()):] }
