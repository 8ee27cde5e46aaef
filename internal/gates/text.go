package gates

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/git-pdca/gh-pdca/internal/secret"
)

const (
	maxEvidence  = 120 // characters
	maxTailLines = 40
	maxTail      = 3000 // characters

	// window is how much of a line, or of the output's end, is read to make recorded text.
	window = 16 << 10
)

// scrubber makes a gate's output fit to commit: short, plain text with no secret
// and no path of this machine's checkout.
type scrubber struct {
	secrets secret.Set
	mask    func(string) string
	// edge is how much is dropped beside every cut, which may have split a secret.
	edge int
}

func newScrubber(secrets secret.Set, dir string) *scrubber {
	return &scrubber{secrets: secrets, mask: secrets.Masker(dir), edge: secrets.Longest()}
}

// width is how many raw bytes leave a full window after the edge is dropped.
func (s *scrubber) width() int { return window + s.edge }

// text makes any output fit to commit.
func (s *scrubber) text(raw string) string { return s.mask(printable(raw)) }

// line cleans a line that the scanner kept, less its marker. Of a progress
// bar that redraws itself, the last state is left.
func (s *scrubber) line(raw []byte, marker string) string {
	text := s.text(strings.TrimPrefix(string(raw), marker))
	if len(raw) >= s.width() {
		text = strings.ToValidUTF8(text[:max(0, len(text)-s.edge)], "")
	}
	return lastLine(text)
}

// tail makes the recorded tail from the end of a log.
func (s *scrubber) tail(end []byte) string {
	text := s.text(string(end))
	if len(end) >= s.width() {
		text = strings.ToValidUTF8(text[min(len(text), s.edge):], "")
	}
	lines := strings.Split(strings.TrimRight(text, blank), "\n")
	kept := []rune(strings.Join(lines[max(0, len(lines)-maxTailLines):], "\n"))
	return strings.TrimLeft(string(kept[max(0, len(kept)-maxTail):]), "\n")
}

// printable returns valid UTF-8 with no escape sequence, and no control character
// but newline and tab.
func printable(raw string) string {
	raw = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(raw, "\uFFFD"))
	lines := strings.Split(raw, "\n")
	for i, line := range lines {
		// Line by line, so that an unfinished sequence hides no more than its own.
		lines[i] = strings.Map(func(r rune) rune {
			if r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
				return -1
			}
			return r
		}, ansi.Strip(line))
	}
	return strings.Join(lines, "\n")
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

// withoutRule takes the words out of a line such as pytest's "=== 3 passed ===". It leaves any other line alone.
func withoutRule(line string) string {
	inner := strings.Trim(line, "=")
	words := strings.TrimSpace(inner)
	if words == "" || !strings.HasPrefix(inner, " ") || !strings.HasSuffix(inner, " ") {
		return line
	}
	return words
}

// asEvidence makes evidence of clean text: one line of at most 120 characters.
func asEvidence(text string) string {
	line := []rune(strings.NewReplacer("\n", " ", "\t", " ").Replace(text))
	return strings.TrimSpace(string(line[:min(len(line), maxEvidence)]))
}
