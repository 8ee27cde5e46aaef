package diff

import (
	"math"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-pdca/gh-pdca/internal/replay/lines"
)

const (
	// maxHeadingDistance is how many lines above a hunk its heading may be.
	maxHeadingDistance = 1000
	maxHeadingSize     = 100
)

// heading names what an edit is in, unless its hunk, which begins at the new line with the index top, shows that.
func (c comparison) heading(e lines.Edit, top int) string {
	floor := max(e.NewStart-maxHeadingDistance, 0)
	above := c.new.lines[floor:e.NewStart]
	var at int
	if ext := strings.ToLower(path.Ext(c.path)); ext == ".md" || ext == ".markdown" {
		at = lastTitle(above)
	} else {
		at = lastOpener(above, min(depth(c.old.lines[e.OldStart:e.OldEnd]), depth(c.new.lines[e.NewStart:e.NewEnd])))
	}
	if at < 0 || floor+at >= top {
		return ""
	}
	heading := strings.TrimSpace(above[at])
	if len(heading) > maxHeadingSize {
		heading = heading[:runeStart(heading, maxHeadingSize)] + "…"
	}
	return Text(Visible(heading))
}

// depth is the indentation of the first line that has text.
func depth(text []string) int {
	for _, line := range text {
		if !isBlank(line) {
			return indent(line)
		}
	}
	return math.MaxInt
}

// lastTitle returns the index of the last heading of some Markdown, or -1.
func lastTitle(text []string) int {
	at, fenced := -1, false
	for i, line := range text {
		fenced = fenced != strings.HasPrefix(line, "```")
		if !fenced && strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ") {
			at = i
		}
	}
	return at
}

// lastOpener returns the index of the declaration that holds what follows the text at some depth, or -1.
// It goes by indentation, which serves in nearly every language.
func lastOpener(text []string, depth int) int {
	for i, line := range slices.Backward(text) {
		if indent(line) > depth || isBlank(line) {
			continue
		}
		first, _ := utf8.DecodeRuneInString(line[indent(line):])
		switch {
		case first == '[' && indent(line) == 0:
			return i // A table of TOML, or a section of an INI file.
		case indent(line) == depth, !unicode.IsLetter(first) && first != '_' && first != '$':
		case indent(line) == 0, isDeclaration(strings.TrimSpace(line)):
			return i
		default:
			depth = indent(line)
		}
	}
	return -1
}

func isDeclaration(line string) bool {
	word, rest, _ := strings.Cut(line, " ")
	name, _, isCall := strings.Cut(word, "(")
	switch name {
	case "def", "class", "func", "fn", "fun", "function", "impl", "pub", "async", "static",
		"public", "protected", "private", "describe", "it", "test", "t.Run":
		return !strings.HasPrefix(rest, "=")
	case "if", "for", "while", "switch", "catch":
		return false
	}
	// A method with no keyword, as in JavaScript.
	return isCall && !strings.Contains(name, ".") && strings.HasSuffix(line, ") {")
}
