package activity

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/secret"
)

// Masking is slow, so output is gathered for a moment and only the end of a flood is kept.
const (
	gatherFor = 100 * time.Millisecond
	maxBurst  = 128 << 10
	maxLines  = 5000
	leftOut   = "[git pdca left out some output here]\n"
)

// Writer adds one stream of a process to a loop's log, masked and fit for a terminal. It takes whole lines, so that
// no secret is split. It never fails, and never keeps the process waiting.
type Writer struct {
	store   Store
	loop    record.LoopID
	source  string
	secrets secret.Set
	heard   func(line string)

	// flushing keeps the bursts in order.
	flushing sync.Mutex

	mu      sync.Mutex
	pending []byte
	// cut says that pending has lost its beginning, and may start inside a line.
	cut   bool
	timer *time.Timer
}

// Writer returns a writer for what a role or a gate prints. It masks the environment's secrets too, and tells heard
// of the latest line from time to time.
func (s Store) Writer(id record.LoopID, source string, secrets secret.Set, heard func(line string)) *Writer {
	secrets = slices.Concat(secrets, secret.FromEnv(os.Environ()))
	return &Writer{store: s, loop: id, source: source, secrets: secrets, heard: heard}
}

func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = append(w.pending, p...)
	if len(w.pending) > 2*maxBurst {
		w.pending, w.cut = slices.Delete(w.pending, 0, len(w.pending)-maxBurst), true
	}
	if w.timer == nil {
		w.timer = time.AfterFunc(gatherFor, w.flush)
	}
	return len(p), nil
}

// Close writes what is left, with a last line that has no end.
func (w *Writer) Close() error {
	w.mu.Lock()
	if len(w.pending) > 0 && !bytes.HasSuffix(w.pending, []byte("\n")) {
		w.pending = append(w.pending, '\n')
	}
	w.mu.Unlock()
	w.flush()
	return nil
}

func (w *Writer) flush() {
	w.flushing.Lock()
	defer w.flushing.Unlock()
	text, cut := w.takeLines()
	if text == "" {
		return
	}
	if cut {
		_, text, _ = strings.Cut(text, "\n") // Part of a secret would not be recognised.
	}
	// Colour codes may lie inside a secret, and a secret may hold what a terminal must not get.
	text = w.secrets.Mask(render.Terminal(w.secrets.MaskValues(text)))
	if lines := strings.SplitAfter(text, "\n"); len(lines) > maxLines {
		text, cut = strings.Join(lines[len(lines)-maxLines:], ""), true
	}
	if cut {
		text = leftOut + text
	}
	w.store.add(w.loop, w.source, text)
	if text = strings.TrimSpace(text); text != "" {
		w.heard(text[strings.LastIndexByte(text, '\n')+1:])
	}
}

// takeLines removes the whole lines from pending.
func (w *Writer) takeLines() (text string, cut bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
	end := bytes.LastIndexAny(w.pending, "\r\n") + 1
	if end == 0 {
		return "", false
	}
	text, cut = string(w.pending[:end]), w.cut
	w.pending, w.cut = slices.Delete(w.pending, 0, end), false
	return text, cut
}
