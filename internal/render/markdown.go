package render

import "strings"

// Markdown returns s as text on one line that is safe anywhere in a line of
// GitHub's Markdown, when spaces stand around it. It can add no heading, list,
// checkbox, emphasis, link, mention, table cell or HTML. Code spans are kept;
// addresses, mentions and issue references become code, since no backslash
// stops GitHub from linking them.
func Markdown(s string) string {
	w := inlineWriter{source: Line(s)}
	for at := 0; at < len(w.source); {
		switch w.source[at] {
		case '`':
			at = w.writeBackticks(at)
		case ' ', '|':
			w.writeText(at, at+1)
			at++
		default:
			at = w.writeWord(at)
		}
	}
	return w.out.String()
}

// inlineWriter copies a line piece by piece. It works with offsets, because
// whether a character is markup depends on its neighbours.
type inlineWriter struct {
	source string
	out    strings.Builder
}

// writeText copies source[from:to], with a backslash before each character that could be markup.
func (w *inlineWriter) writeText(from, to int) {
	for i := from; i < to; i++ {
		if isMarkup(w.source, i) {
			w.out.WriteByte('\\')
		}
		w.out.WriteByte(w.source[i])
	}
}

// writeCode adds a code span, apart from any backtick before it.
func (w *inlineWriter) writeCode(span string) {
	if strings.HasSuffix(w.out.String(), "`") {
		w.out.WriteByte(' ')
	}
	w.out.WriteString(span)
}

// writeBackticks copies the code span or the stray backticks at an offset, and returns their end.
func (w *inlineWriter) writeBackticks(at int) int {
	end, closed := spanEnd(w.source, at)
	if closed {
		w.writeCode(w.source[at:end])
	} else {
		w.writeText(at, end)
	}
	return end
}

// writeWord copies the word at an offset, and returns its end. One that GitHub
// would link becomes code, without the punctuation around it.
func (w *inlineWriter) writeWord(at int) int {
	end := len(w.source)
	if i := strings.IndexAny(w.source[at:], " `|"); i >= 0 {
		end = at + i
	}
	word := w.source[at:end]
	unopened := strings.TrimLeft(word, `("'`)
	core := strings.TrimRight(unopened, `.,;:!?)"'`)
	if core == "" || !isLinked(word) {
		w.writeText(at, end)
		return end
	}
	coreAt := end - len(unopened)
	w.writeText(at, coreAt)
	w.writeCode("`" + core + "`")
	w.writeText(coreAt+len(core), end)
	return end
}

// spanEnd returns the end of the code span that opens at s[at], or else the end
// of its backticks. A span with a pipe would split a table cell, so it is none.
func spanEnd(s string, at int) (end int, closed bool) {
	body := strings.TrimLeft(s[at:], "`")
	end = len(s) - len(body)
	ticks := s[at:end]
	i := strings.IndexAny(body, "`|")
	if len(ticks) > 2 || i <= 0 {
		return end, false
	}
	if body[0] == ' ' || body[i-1] == ' ' {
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
		isMention := word[i] == '@' && next != '@'
		isIssue := (word[i] == '#' || strings.HasSuffix(word[:i+1], "gh-")) && next >= '0' && next <= '9'
		if isMention || isIssue {
			return true
		}
	}
	return strings.Contains(word, "://") || strings.Contains(word, "www.")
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
	for paragraph := range strings.SplitSeq(strings.Join(lines, "\n"), "\n\n") {
		if text := Markdown(paragraph); text != "" {
			paragraphs = append(paragraphs, "> "+text)
		}
	}
	return strings.Join(paragraphs, "\n>\n")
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
