package activity

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// A loop's log is a row of numbered files, of which the last few are kept. Each line has a time, a source and a
// text, with tabs between them.
const (
	segmentSize  = 512 << 10
	segmentsKept = 3
	timeLayout   = "2006-01-02T15:04:05.000Z"
)

// Line is one line that a runner or a gate printed, or a note of ours.
type Line struct {
	Loop record.LoopID `json:"loop"`
	At   time.Time     `json:"at"`
	// Source is a role or a gate. It is empty for a note.
	Source string `json:"source"`
	Text   string `json:"text"`
}

// appending makes the writers of one process take turns.
var appending sync.Mutex

// Note adds words of our own to a loop's log. They must hold no secret.
func (s Store) Note(id record.LoopID, text string) { s.add(id, "", render.Terminal(text)) }

// add appends text that is fit to show.
func (s Store) add(id record.LoopID, source, text string) {
	appending.Lock()
	defer appending.Unlock()
	var data bytes.Buffer
	prefix := time.Now().UTC().Format(timeLayout) + "\t" + source + "\t"
	for line := range strings.Lines(text) {
		data.WriteString(prefix + strings.TrimSuffix(line, "\n") + "\n")
	}
	if err := s.create(id); err != nil {
		return
	}
	f, err := os.OpenFile(s.openSegment(id), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return
	}
	_, _ = f.Write(data.Bytes())
	_ = f.Close()
}

// openSegment returns the file to append to. Where that is a new one, it removes the oldest.
func (s Store) openSegment(id record.LoopID) string {
	numbers := s.segments(id)
	if len(numbers) == 0 {
		return s.segment(id, 1)
	}
	last := numbers[len(numbers)-1]
	if info, err := os.Stat(s.segment(id, last)); err == nil && info.Size() < segmentSize {
		return s.segment(id, last)
	}
	for _, n := range numbers[:max(0, len(numbers)-segmentsKept+1)] {
		_ = os.Remove(s.segment(id, n)) // The next new file tries again.
	}
	return s.segment(id, last+1)
}

func (s Store) segment(id record.LoopID, n int) string { return s.path(id, strconv.Itoa(n)+".log") }

// segments returns the numbers of a log's files, in order.
func (s Store) segments(id record.LoopID) []int {
	entries, _ := os.ReadDir(s.path(id)) // A loop with no directory has no log.
	var numbers []int
	for _, entry := range entries {
		if n, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".log")); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// Reader reads logs as they grow.
type Reader struct {
	store Store
	read  map[record.LoopID]position
}

type position struct{ segment, offset int }

// Reader returns a reader that is at the start of every log.
func (s Store) Reader() *Reader { return &Reader{store: s, read: map[record.LoopID]position{}} }

// Next returns the lines of some loops that it has not returned before, oldest first.
func (r *Reader) Next(ids []record.LoopID) ([]Line, error) {
	lines := []Line{}
	for _, id := range ids {
		for _, n := range r.store.segments(id) {
			data, err := r.unread(id, n)
			if err != nil {
				return nil, fmt.Errorf("read the log of %s: %w", id.Short(), err)
			}
			for text := range strings.Lines(string(data)) {
				lines = append(lines, parseLine(id, text))
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return a.At.Compare(b.At) })
	return lines, nil
}

// unread returns the new whole lines of one file, and moves past them.
func (r *Reader) unread(id record.LoopID, segment int) ([]byte, error) {
	at := r.read[id]
	if segment < at.segment {
		return nil, nil
	}
	if segment > at.segment {
		at = position{segment: segment}
	}
	data, err := os.ReadFile(r.store.segment(id, segment))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // A writer has just removed it.
	}
	if err != nil {
		return nil, err
	}
	end := bytes.LastIndexByte(data, '\n') + 1
	r.read[id] = position{segment, end}
	return data[min(at.offset, end):end], nil
}

func parseLine(id record.LoopID, text string) Line {
	stamp, rest, _ := strings.Cut(strings.TrimSuffix(text, "\n"), "\t")
	line := Line{Loop: id}
	line.At, _ = time.Parse(timeLayout, stamp) // A damaged line is still shown.
	line.Source, line.Text, _ = strings.Cut(rest, "\t")
	return line
}
