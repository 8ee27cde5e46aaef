package diff

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Visible spells one line of anyone's text, such as a file's name. Each character that would be invisible, would
// reorder the line or would control a terminal becomes an Escape span, and so does each byte that is not UTF-8.
// A line feed is such a character.
func Visible(text string) []Span { return appendVisible(nil, text, 0, len(text), false) }

// VisibleText is Visible for prose of many lines, such as a comment, as one string. It keeps the line feeds.
func VisibleText(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = Text(Visible(line))
	}
	return strings.Join(lines, "\n")
}

// Text joins spans.
func Text(spans []Span) string {
	var text strings.Builder
	for _, s := range spans {
		text.WriteString(s.Text)
	}
	return text.String()
}

// appendVisible appends the spans of line[start:end]. It needs the rest of the line to judge a character at the edge.
func appendVisible(spans []Span, line string, start, end int, changed bool) []Span {
	for start < end {
		at := nextHidden(line, start, end)
		if at > start {
			spans = append(spans, Span{Text: line[start:at], Changed: changed})
		}
		// A run is one span, so that a file full of them takes no more memory than its text.
		var standIns []byte
		for start = at; start < end && isHidden(line, start); {
			r, size := utf8.DecodeRuneInString(line[start:])
			if r == utf8.RuneError {
				standIns = fmt.Appendf(standIns, "<0x%02X>", line[start])
			} else {
				standIns = fmt.Appendf(standIns, "<U+%04X>", r)
			}
			start += size
		}
		if standIns != nil {
			spans = append(spans, Span{Text: string(standIns), Changed: changed, Escape: true})
		}
	}
	return spans
}

// nextHidden returns the offset of the first hidden character in line[start:end], or end.
func nextHidden(line string, start, end int) int {
	for i, r := range line[start:end] {
		if (r < ' ' || r > '~') && isHidden(line, start+i) {
			return start + i
		}
	}
	return end
}

const (
	zeroWidthJoiner = '\u200D'
	textStyle       = '\uFE0E'
	emojiStyle      = '\uFE0F'
	keycap          = '\u20E3'
	blankBraille    = '\u2800'
)

// isHidden reports whether the character at an offset needs a stand-in. The selector and the joiner
// inside an emoji need none: they change a picture, and each can stand there only once.
func isHidden(line string, at int) bool {
	r, size := utf8.DecodeRuneInString(line[at:])
	before, _ := utf8.DecodeLastRuneInString(line[:at])
	after, _ := utf8.DecodeRuneInString(line[at+size:])
	switch r {
	case '\t':
		return false
	case utf8.RuneError:
		return size == 1
	case textStyle, emojiStyle:
		return !isPicture(before) && (after != keycap || !strings.ContainsRune("0123456789#*", before))
	case zeroWidthJoiner:
		return !isPicture(after) || !isPicture(before) && before != emojiStyle
	case blankBraille:
		return true
	}
	// IsPrint leaves out controls, format characters, private ones and every space but the plain one.
	return !unicode.IsPrint(r) && !isPicture(r) ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// isPicture reports whether a character is a symbol that may be drawn as an emoji.
func isPicture(r rune) bool {
	const firstEmoji, lastEmoji = 0x1F300, 0x1FAFF
	isSymbol := r > unicode.MaxASCII && r != utf8.RuneError && unicode.In(r, unicode.So, unicode.Sm)
	return isSymbol || r >= firstEmoji && r <= lastEmoji || strings.ContainsRune("‼⁉ℹ", r)
}
