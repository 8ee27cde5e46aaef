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
		f, err := os.Open(draft)
		if err != nil {
			return err
		}
		_, err = io.Copy(s.Output, f)
		if err = errors.Join(err, f.Close()); err != nil {
			return err
		}
	}
	row.Log = LogPath(s.StateDir, row.GateResult)
	return os.Rename(draft, row.Log)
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
	// cut is set once the head has been written in full.
	cut bool
	// dropped counts the bytes that fell out of pending.
	dropped int64
	recent  []byte
}

// Write never fails, so a full disk cannot break the gate's pipe and pass for
// a verdict. Close reports the error.
func (w *logWriter) Write(p []byte) (int, error) {
	w.total += int64(len(p))
	w.pending = append(w.pending, p...)
	if !w.cut {
		// An open line waits for its end, up to the size of the tail.
		if end := bytes.LastIndexByte(p, '\n'); end >= 0 {
			end += len(w.pending) - len(p) + 1
			w.emit(w.scrub.secrets.Replace(string(w.pending[:end])))
			w.pending = slices.Delete(w.pending, 0, end)
		}
		if len(w.pending) > logTail {
			w.emitCut()
		}
		w.cut = w.total >= logHead
	} else if extra := len(w.pending) - logTail; extra > logTail {
		w.dropped += int64(extra)
		w.pending = w.pending[:copy(w.pending, w.pending[extra:])]
	}
	return len(p), nil
}

// emitCut writes most of a very long line, holding back what may begin a secret.
func (w *logWriter) emitCut() {
	masked := w.scrub.secrets.Replace(string(w.pending))
	end := max(0, len(masked)-w.scrub.edge)
	w.emit(masked[:end])
	w.pending = append(w.pending[:0], masked[end:]...)
}

func (w *logWriter) Close() error {
	rest := w.scrub.secrets.Replace(string(w.pending))
	if w.dropped > 0 {
		rest = fmt.Sprintf("\n[git pdca left out about %d MiB here]\n", w.dropped>>20) + rest[min(len(rest), w.scrub.edge):]
	}
	if rest != "" && rest[len(rest)-1] != '\n' {
		rest += "\n"
	}
	w.emit(rest)
	return w.err
}

func (w *logWriter) emit(text string) {
	if w.err == nil {
		_, w.err = io.WriteString(w.out, text)
	}
	width := w.scrub.width()
	if w.recent = append(w.recent, text[max(0, len(text)-width):]...); len(w.recent) > 2*width {
		w.recent = append(w.recent[:0], w.end()...)
	}
}

// end returns the last of what was written.
func (w *logWriter) end() []byte { return w.recent[max(0, len(w.recent)-w.scrub.width()):] }
