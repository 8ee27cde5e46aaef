package intake

import (
	"strings"
	"unicode"
)

// words reduces a label or a heading to its lower-case words, without asides.
func words(s string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(withoutAsides(s)), notAlnum), " ")
}

func notAlnum(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// without drops what lies between opening and closing marks, which may nest.
// A mark that is never closed drops the rest.
func without(s string, opening, closing rune) string {
	if !strings.ContainsRune(s, opening) {
		return s
	}
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == opening:
			depth++
		case r == closing && depth > 0:
			depth--
			return ' '
		case depth == 0:
			return r
		}
		return -1
	}, s)
}

// withoutAsides drops asides, which are what stands in round brackets.
func withoutAsides(s string) string { return without(s, '(', ')') }

// withoutComments drops HTML comments.
func withoutComments(s string) string {
	var kept strings.Builder
	for {
		before, rest, found := strings.Cut(s, "<!--")
		if !found && kept.Len() == 0 {
			return s
		}
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		_, s, _ = strings.Cut(rest, "-->")
	}
}

// cutRemark splits s at the dash or colon that starts a remark, as in "main — for now".
func cutRemark(s string) (head, remark string) {
	for i := range s {
		for _, opening := range []string{"—", ": ", " - ", " -- ", " – "} {
			if strings.HasPrefix(s[i:], opening) {
				return s[:i], s[i:]
			}
		}
	}
	return s, ""
}

// cutSpan splits s around its first code span.
func cutSpan(s string) (before, code, after string, ok bool) {
	start := strings.IndexByte(s, '`')
	if start < 0 {
		return s, "", "", false
	}
	body := strings.TrimLeft(s[start:], "`")
	code, after, ok = strings.Cut(body, s[start:len(s)-len(body)])
	return s[:start], strings.TrimSpace(code), after, ok
}

// withoutBold drops the marks of bold text, and outer spaces.
func withoutBold(s string) string { return strings.TrimSpace(strings.ReplaceAll(s, "**", "")) }

// splitAtAny splits s at each of the separators, and leaves out empty pieces.
func splitAtAny(s, separators string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// hasPrefixFold is strings.HasPrefix in any letter case.
func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
