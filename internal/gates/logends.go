package gates

import (
	"bytes"
	"slices"
)

// endSize is how much a logEnds gives of each end.
const endSize = 128 << 10

// logEnds keeps the start and the end of a log of any length. Runners name their failures at one or the other.
type logEnds struct{ start, end []byte }

func (l *logEnds) Write(p []byte) (int, error) {
	room := min(len(p), endSize-len(l.start))
	l.start = append(l.start, p[:room]...)
	// Both cuts leave more than endSize, which tells String that the log is too long to give whole.
	l.end = append(l.end, p[max(room, len(p)-2*endSize):]...)
	if len(l.end) > 3*endSize {
		l.end = slices.Delete(l.end, 0, len(l.end)-2*endSize)
	}
	return len(p), nil
}

// String returns the log, less whole lines from the middle of a long one.
func (l *logEnds) String() string {
	if len(l.end) <= endSize {
		return string(l.start) + string(l.end)
	}
	_, end, _ := bytes.Cut(l.end[len(l.end)-endSize:], []byte("\n"))
	return string(l.start[:bytes.LastIndexByte(l.start, '\n')+1]) + string(end)
}
