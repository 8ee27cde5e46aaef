package render

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Markdown returns s as text on one line that is safe anywhere in a line of
// GitHub's Markdown, when spaces stand around it. It can add no heading, list,
// checkbox, emphasis, link, mention, table cell or HTML. Code spans are kept;
// addresses, mentions and issue references become code, since no backslash
// stops GitHub from linking them.
func Markdown(s string) string {
	s = Line(s)
	var out strings.Builder
	code := func(span string) {
		if strings.HasSuffix(out.String(), "`") {
			out.WriteByte(' ')
		}
		out.WriteString(span)
	}
	for at := 0; at < len(s); {
		end := at + 1
		switch s[at] {
		case '`':
			var closed bool
			if end, closed = spanEnd(s, at); closed {
				code(s[at:end])
			} else {
				escape(&out, s, at, end)
			}
		case ' ', '|':
			escape(&out, s, at, end)
		default:
			end = len(s)
			if i := strings.IndexAny(s[at:], " `|"); i >= 0 {
				end = at + i
			}
			word := strings.TrimLeft(s[at:end], `("'`)
			from := end - len(word)
			if word = strings.TrimRight(word, `.,;:!?)"'`); isLinked(s[at:end]) && word != "" {
				escape(&out, s, at, from)
				code("`" + word + "`")
				at = from + len(word)
			}
			escape(&out, s, at, end)
		}
		at = end
	}
	return out.String()
}

// spanEnd returns the end of the code span that opens at s[at], or else the end
// of its backticks. A span with a pipe would split a table cell, so it is none.
func spanEnd(s string, at int) (end int, closed bool) {
	body := strings.TrimLeft(s[at:], "`")
	end = len(s) - len(body)
	ticks := s[at:end]
	i := strings.IndexAny(body, "`|")
	if len(ticks) > 2 || i < 0 || body[0] == ' ' || i == 0 || body[i-1] == ' ' {
		return end, false
	}
	if after, ok := strings.CutPrefix(body[i:], ticks); ok && !strings.HasPrefix(after, "`") {
		return len(s) - len(after), true
	}
	return end, false
}

// isLinked reports whether GitHub could make a link or a mention of a word.
func isLinked(word string) bool {
	word = strings.ToLower(word)
	for i := range len(word) - 1 {
		next := word[i+1]
		if word[i] == '@' && next != '@' || (word[i] == '#' || strings.HasSuffix(word[:i+1], "gh-")) && next >= '0' && next <= '9' {
			return true
		}
	}
	return strings.Contains(word, "://") || strings.Contains(word, "www.")
}

// escape writes s[from:to] with a backslash before each mark that could act.
func escape(out *strings.Builder, s string, from, to int) {
	for i := from; i < to; i++ {
		if acts(s, i) {
			out.WriteByte('\\')
		}
		out.WriteByte(s[i])
	}
}

// acts reports whether the character s[i] could be markup where it stands.
func acts(s string, i int) bool {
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
	case '&':
		name := strings.TrimLeftFunc(strings.TrimPrefix(rest, "#"), isAlnum)
		return name != rest && strings.HasPrefix(name, ";")
	case ']':
		return next == '(' || next == '['
	case '[':
		return i == 0 || next == '^'
	case '#':
		return i == 0 || prev == ' ' && strings.TrimLeft(rest, "#") == ""
	case '>':
		return i == 0
	case '-', '+', '=', ':':
		return i == 0 && (next == ' ' || strings.Trim(rest, "-=: ") == "")
	case '.', ')':
		return i > 0 && i < 10 && (rest == "" || next == ' ') && strings.Trim(s[:i], "0123456789") == ""
	}
	return false
}

func isAlnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Code returns s as a code span on one line. It is not safe in a table.
func Code(s string) string {
	if s = Line(s); s == "" {
		return ""
	}
	ticks := fence(s, 1)
	if strings.HasPrefix(s, "`") || strings.HasSuffix(s, "`") {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// fence returns a run of backticks that s does not hold.
func fence(s string, least int) string {
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// MarkdownBlock is the block form of Markdown: a quotation, with no final
// newline, that needs a blank line before and after it. Prose becomes
// paragraphs; text whose layout matters, such as a list, is kept as CodeBlock does.
func MarkdownBlock(s string) string {
	lines := blockLines(s)
	if hasLayout(lines) {
		return CodeBlock(s)
	}
	var paragraphs []string
	for p := range strings.SplitSeq(strings.Join(lines, "\n"), "\n\n") {
		if p = Markdown(p); p != "" {
			paragraphs = append(paragraphs, "> "+p)
		}
	}
	return strings.Join(paragraphs, "\n>\n")
}

// CodeBlock returns s line for line as a fenced block, with no final newline.
// The block is quoted, so that no line of s starts a line of the file.
func CodeBlock(s string) string {
	lines := blockLines(s)
	ticks := "> " + fence(strings.Join(lines, "\n"), 3)
	for i, l := range lines {
		lines[i] = strings.TrimRight("> "+l, " ")
	}
	return ticks + "text\n" + strings.Join(lines, "\n") + "\n" + ticks
}

func blockLines(s string) []string {
	lines := strings.Split(strings.ReplaceAll(Terminal(s), "\t", "    "), "\n")
	for i, l := range lines {
		lines[i] = strings.TrimRightFunc(l, unicode.IsSpace)
	}
	return strings.Split(strings.Trim(strings.Join(lines, "\n"), "\n"), "\n")
}

// hasLayout reports whether joining the lines would lose a list, a table or code.
func hasLayout(lines []string) bool {
	for _, l := range lines {
		marker, _, _ := strings.Cut(l, " ")
		switch strings.TrimLeft(marker, "0123456789") {
		case "-", "*", "+", ".", ")", "|", "#", "##", "###":
			return len(lines) > 1
		}
		if strings.HasPrefix(l, " ") || strings.HasPrefix(l, "```") || strings.HasPrefix(l, "~~~") {
			return len(lines) > 1
		}
	}
	return false
}
