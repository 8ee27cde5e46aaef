// Package render turns records into text. Whatever a record quotes stays text:
// it cannot add structure to Markdown or control a terminal.
package render

import (
	"strings"
	"unicode"
)

// Terminal returns s without escape sequences, control characters or the marks
// that reorder text. It keeps newlines and tabs.
func Terminal(s string) string {
	s = strings.ReplaceAll(withoutEscapes(s), "\r\n", "\n")
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\r' || r == '\u2028' || r == '\u2029':
			return '\n'
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, s)
}

// Line is Terminal on one line, with single spaces.
func Line(s string) string { return strings.Join(strings.Fields(Terminal(s)), " ") }

// withoutEscapes drops whole CSI and OSC sequences, so that a coloured log
// leaves no "[31m" behind. A sequence never reaches past its line.
func withoutEscapes(s string) string {
	if !strings.Contains(s, "\x1b") {
		return s
	}
	// Each piece but the first follows an ESC. A CSI sequence is "[", parameters
	// and a final byte. An OSC sequence runs from "]" to BEL, or to ESC and "\".
	pieces := strings.Split(s, "\x1b")
	for i := 1; i < len(pieces); i++ {
		switch p := pieces[i]; {
		case strings.HasPrefix(p, "["):
			if rest := strings.TrimLeft(p[1:], "0123456789;:?<=>"); rest != "" && rest[0] >= '@' && rest[0] <= '~' {
				pieces[i] = rest[1:]
			}
		case strings.HasPrefix(p, "]"):
			if end := strings.IndexAny(p, "\a\n"); end >= 0 && p[end] == '\a' {
				pieces[i] = p[end:]
			} else if end < 0 && i+1 < len(pieces) && strings.HasPrefix(pieces[i+1], `\`) {
				pieces[i], pieces[i+1] = "", pieces[i+1][1:]
				i++
			}
		}
	}
	return strings.Join(pieces, "")
}

// Clip cuts s to at most n characters.
func Clip(s string, n int) string {
	if runes := []rune(s); len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return s
}
