package terminal

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/git-pdca/gh-pdca/internal/diff"
)

const tabWidth = 4

// part is text in one tone. It gets its escape sequences only when it is drawn.
type part struct {
	text string
	tone tone
}

// name returns a path or other short text on one line, with stand-ins for what would be invisible.
func name(s string) string { return diff.Text(diff.Visible(s)) }

// paragraphs returns the lines of a text that a person, an agent or a gate wrote.
func paragraphs(s string) []string {
	s = strings.TrimRight(strings.TrimLeft(strings.ReplaceAll(s, "\r\n", "\n"), "\n"), " \t\n")
	return strings.Split(diff.VisibleText(s), "\n")
}

func printable(r rune) bool { return r >= ' ' && r <= '~' }

// cell is what a terminal draws as one character.
type cell struct {
	part
	width int
}

// cells splits parts into characters, with spaces for tabs. All that is drawn comes through
// here or is printable ASCII, so no control character gets to the terminal, whatever the sheet holds.
func cells(parts []part) []cell {
	var all []cell
	column := 0
	for _, p := range parts {
		for rest := strings.ToValidUTF8(p.text, "\uFFFD"); rest != ""; {
			cluster, width := ansi.FirstGraphemeCluster(rest, ansi.WcWidth)
			rest = rest[len(cluster):]
			if cluster == "\t" {
				spaces := tabWidth - column%tabWidth
				all = append(all, slices.Repeat([]cell{{part{" ", p.tone}, 1}}, spaces)...)
				column += spaces
				continue
			}
			if strings.ContainsFunc(cluster, unicode.IsControl) {
				cluster, width = string(utf8.RuneError), 1
			}
			// Terminals disagree on how wide a joined emoji is. Room for the wider reading cuts nothing off.
			if len(cluster) > 1 {
				width = max(width, ansi.StringWidth(cluster))
			}
			all = append(all, cell{part{cluster, p.tone}, width})
			column += width
		}
	}
	return all
}

func joined(cs []cell) []part {
	var parts []part
	var text strings.Builder
	for i, c := range cs {
		text.WriteString(c.text)
		if i == len(cs)-1 || cs[i+1].tone != c.tone {
			parts = append(parts, part{text.String(), c.tone})
			text.Reset()
		}
	}
	return parts
}

// breaks says where a line may be broken.
type breaks int

const (
	anywhere breaks = iota
	atSpaces
)

// wrap breaks parts into at least one line, of at most width columns each.
func wrap(parts []part, width int, at breaks) [][]part {
	if fitsAsItIs(parts, width) {
		return [][]part{parts}
	}
	var lines [][]part
	for rest := cells(parts); ; {
		end, used := 0, 0
		for end < len(rest) && (end == 0 || used+rest[end].width <= width) {
			used += rest[end].width
			end++
		}
		if end == len(rest) {
			return append(lines, joined(rest))
		}
		next := end
		for i := end; at == atSpaces && i > end/2; i-- {
			if rest[i].text == " " {
				end, next = i, i+1
				break
			}
		}
		lines, rest = append(lines, joined(rest[:end])), rest[next:]
	}
}

func fitsAsItIs(parts []part, width int) bool {
	for _, p := range parts {
		if width -= len(p.text); width < 0 || strings.ContainsFunc(p.text, func(r rune) bool { return !printable(r) }) {
			return false
		}
	}
	return true
}

// clip cuts parts to one line, and ends it in an ellipsis if there was more.
func clip(parts []part, width int) []part {
	if lines := wrap(parts, width, anywhere); len(lines) == 1 {
		return lines[0]
	}
	return append(wrap(parts, width-1, anywhere)[0], part{"…", toneDim})
}

func widthOf(parts ...part) int {
	width := 0
	for _, p := range parts {
		width += ansi.StringWidth(p.text)
	}
	return width
}

func spaces(n int) part { return part{text: strings.Repeat(" ", max(n, 0))} }
