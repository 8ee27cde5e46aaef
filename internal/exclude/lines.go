package exclude

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const (
	comment    = "# The records of git pdca"
	blockStart = comment + ": `git pdca init` rewrites these lines.\n"
	blockEnd   = "# End of the records of git pdca.\n"
)

// each puts the same text before and after every item.
func each(prefix string, items []string, suffix string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = prefix + item + suffix
	}
	return lines
}

// withBlock returns a text that has our lines between two comments, in the place of any that it had.
func withBlock(text string, lines []string) string {
	before, after := aroundBlock(text)
	return ended(before) + blockStart + strings.Join(lines, "\n") + "\n" + blockEnd + after
}

// aroundBlock returns what comes before and after our lines.
func aroundBlock(text string) (before, after string) {
	before, rest, _ := strings.Cut(strings.ReplaceAll(text, "\r\n", "\n"), blockStart)
	_, after, closed := strings.Cut(rest, blockEnd)
	if !closed {
		return text, ""
	}
	return before, after
}

// ended gives a last line its line end.
func ended(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// appended returns a text with a paragraph of ours at its end.
func appended(text string, lines ...string) string {
	if text != "" && !strings.HasSuffix(text, "\n\n") {
		text = ended(text) + "\n"
	}
	return text + comment + "\n" + strings.Join(lines, "\n") + "\n"
}

// document is a text whose lines can be searched and added to.
type document []string

func split(text string) document {
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// find returns the index of the first line that starts with prefix, or -1.
func (d document) find(prefix string) int {
	return slices.IndexFunc(d, func(line string) bool { return strings.HasPrefix(line, prefix) })
}

// findKey returns the index of a key's line in the table or section whose header is at an index, or -1.
func (d document) findKey(header int, key string) int {
	for i := header + 1; i < len(d) && !strings.HasPrefix(d[i], "["); i++ {
		if name, _, isKey := strings.Cut(d[i], "="); isKey && strings.TrimSpace(name) == key {
			return i
		}
	}
	return -1
}

// after returns the text with lines added after the one at an index.
func (d document) after(i int, lines ...string) string {
	return strings.Join(slices.Insert(slices.Clone(d), i+1, lines...), "\n") + "\n"
}

// indentAfter returns the indent of the first line after an index that is neither blank nor a comment.
func (d document) indentAfter(i int) string {
	for _, line := range d[i+1:] {
		if rest := strings.TrimLeft(line, " \t"); rest != "" && rest[0] != '#' {
			return line[:len(line)-len(rest)]
		}
	}
	return ""
}

// addToTOMLList adds a string to a list, and makes the list and its table if need be.
// It cannot if the list is on one line, or the table is spelt in another way than by its header.
func addToTOMLList(text, table, key, item string) (string, bool) {
	d, quoted := split(text), `"`+item+`"`
	header := d.find("[" + table + "]")
	switch list := d.findKey(header, key); {
	case header < 0:
		text = appended(text, "["+table+"]", key+" = ["+quoted+"]")
	case list < 0:
		text = d.after(header, key+" = ["+quoted+"]")
	case strings.HasSuffix(strings.TrimSpace(d[list]), "["):
		text = d.after(list, d.indentAfter(list)+quoted+",")
	default:
		return "", false
	}
	var parsed map[string]any
	return text, toml.Unmarshal([]byte(text), &parsed) == nil
}

// addToYAMLBlock adds lines to the block that opens with a line such as "exclude:", or else appends that block
// with the lines of fresh first. It cannot if the key has a value of another form.
func addToYAMLBlock(text, opening string, fresh, lines []string) (string, bool) {
	d := split(text)
	key, _, _ := strings.Cut(opening, " ")
	switch i := d.find(key); {
	case i < 0:
		return appended(text, append([]string{opening}, each("  ", slices.Concat(fresh, lines), "")...)...), true
	case strings.TrimSpace(d[i]) == opening:
		indent := d.indentAfter(i)
		return d.after(i, each(indent, lines, "")...), indent != "" || opening == key
	}
	return "", false
}
