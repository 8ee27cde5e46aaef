package diff

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// maxUnchanged is the most bytes of one unchanged stretch of a line that are shown. What changed is never cut.
const maxUnchanged = 4096

// A text is one version of a file.
type text struct {
	// lines have their line ends.
	lines []string
	// crlf says which line end goes without saying.
	crlf bool
}

func newText(content string) text {
	crlf := 2*strings.Count(content, "\r\n") > strings.Count(content, "\n")
	return text{lines: Split(content), crlf: crlf}
}

// Range returns the lines of a file from first to last, as far as it has them. Each has its number in New.
func Range(content string, first, last int) []Line {
	t := newText(content)
	var lines []Line
	for n := max(first, 1); n <= min(last, len(t.lines)); n++ {
		line := t.line(n-1, Keep, nil)
		line.New = n
		lines = append(lines, line)
	}
	return lines
}

// hasHidden reports whether any line from start up to end has a character that needs
// a stand-in. The byte order mark with which some editors open a file does not count.
func (t text) hasHidden(start, end int) bool {
	for i := start; i < end; i++ {
		body, _ := cutEnd(t.lines[i])
		if i == 0 {
			body = strings.TrimPrefix(body, "\uFEFF")
		}
		if nextHidden(body, 0, len(body)) < len(body) {
			return true
		}
	}
	return false
}

// cutEnd splits a line from its line end, which may be empty.
func cutEnd(line string) (body, end string) {
	body, terminated := strings.CutSuffix(line, "\n")
	if terminated {
		body = strings.TrimSuffix(body, "\r")
	}
	return body, line[len(body):]
}

// A stretch is the bytes of a line from start up to end.
type stretch struct{ start, end int }

// line spells the line at an index, without its numbers. words are the stretches that differ from
// its counterpart, in order. They are nil for a line that has no counterpart.
func (t text) line(i int, op Op, words []stretch) Line {
	body, end := cutEnd(t.lines[i])
	line := Line{Op: op, Unterminated: end == ""}
	if op != Keep && words == nil {
		line.Spans = Visible(body)
	} else {
		at := 0
		for _, word := range words {
			line.Spans = appendUnchanged(line.Spans, body, at, word.start)
			line.Spans = appendVisible(line.Spans, body, word.start, word.end, true)
			at = word.end
		}
		line.Spans = appendUnchanged(line.Spans, body, at, len(body))
	}
	switch {
	case end == "\r\n" && !t.crlf:
		line.Spans = append(line.Spans, Span{Text: "<CRLF>", Escape: true})
	case end == "\n" && t.crlf:
		line.Spans = append(line.Spans, Span{Text: "<LF>", Escape: true})
	}
	return line
}

func appendUnchanged(spans []Span, line string, start, end int) []Span {
	if end-start <= maxUnchanged {
		return appendVisible(spans, line, start, end, false)
	}
	const edge = maxUnchanged / 8
	from, to := runeStart(line, start+edge), runeStart(line, end-edge)
	spans = appendVisible(spans, line, start, from, false)
	spans = append(spans, Span{Text: fmt.Sprintf("<%d unchanged bytes>", to-from), Escape: true})
	return appendVisible(spans, line, to, end, false)
}

// runeStart moves an offset back to the start of the character that it is in.
func runeStart(s string, at int) int {
	for back := range utf8.UTFMax {
		if utf8.RuneStart(s[at-back]) {
			return at - back
		}
	}
	return at
}

// IsBinary reports whether a file has no lines to show, given its two versions. One that it lacks is empty.
// A file that was text is shown whatever it has become.
func IsBinary(before, after string) bool {
	return (before == "" || isBinary(before)) && (after == "" || isBinary(after))
}

// isBinary reports whether content is no text. Git's rule is one NUL near the start,
// but by that rule a script could hide behind a NUL in a comment.
func isBinary(content string) bool {
	const sample = 8000
	head := content[:min(len(content), sample)]
	odd := 0
	for _, r := range head {
		if r == utf8.RuneError || r < ' ' && !strings.ContainsRune("\t\n\r", r) {
			odd++
		}
	}
	return strings.Contains(head, "\x00") && 10*odd > len(head)
}
