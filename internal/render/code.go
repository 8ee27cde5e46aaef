package render

import (
	"strings"
	"unicode"
)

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

// blockLines splits s into printable lines, with no spaces at their ends and no blank lines around them.
func blockLines(s string) []string {
	lines := strings.Split(strings.ReplaceAll(Terminal(s), "\t", "    "), "\n")
	for i, l := range lines {
		lines[i] = strings.TrimRightFunc(l, unicode.IsSpace)
	}
	return strings.Split(strings.Trim(strings.Join(lines, "\n"), "\n"), "\n")
}

// codes returns names as code spans, with commas between them.
func codes[S ~string](names []S) string {
	spans := make([]string, len(names))
	for i, name := range names {
		spans[i] = Code(string(name))
	}
	return strings.Join(spans, ", ")
}
