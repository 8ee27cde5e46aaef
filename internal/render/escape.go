package render

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// isMarkup reports whether the character s[i] could be markup where it stands.
// It lets through what is plainly harmless, so that text stays easy to read.
func isMarkup(s string, i int) bool {
	rest := s[i+1:]
	prev, _ := utf8.DecodeLastRuneInString(s[:i])
	next, _ := utf8.DecodeRuneInString(rest)
	alone := prev == ' ' && next == ' '
	switch s[i] {
	case '`', '|':
		return true
	case '\\':
		return !isAlnum(next) && next != ' '
	case '*', '~':
		return !alone
	case '_':
		return !alone && (!isAlnum(prev) || !isAlnum(next))
	case '<':
		return next != ' ' && next != '=' && !unicode.IsDigit(next)
	case '&': // An entity.
		name := strings.TrimLeftFunc(strings.TrimPrefix(rest, "#"), isAlnum)
		return name != rest && strings.HasPrefix(name, ";")
	case ']': // A link.
		return next == '(' || next == '['
	case '[': // A checkbox, a link's definition or a footnote.
		return i == 0 || next == '^'
	case '#': // The start or the end of a heading.
		return i == 0 || prev == ' ' && strings.TrimLeft(rest, "#") == ""
	case '>':
		return i == 0
	case '-', '+', '=', ':': // A bullet, a break or an underline.
		return i == 0 && (next == ' ' || strings.Trim(rest, "-=: ") == "")
	case '.', ')': // A numbered list, whose numbers have up to nine digits.
		return i > 0 && i < 10 && (rest == "" || next == ' ') && strings.Trim(s[:i], "0123456789") == ""
	}
	return false
}

func isAlnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
