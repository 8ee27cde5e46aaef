package intake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Value is the text for one field of a brief.
type Value struct {
	Field record.Field
	Text  string
}

// Fill sets the fields of a brief that are not set yet, and keeps every other
// byte. It skips a Value with no text. A value reads back as given, less its
// outer white space and with LF line ends; one that would not is an error.
func Fill(data []byte, values ...Value) ([]byte, error) {
	brief, err := Brief(data, "")
	if err != nil {
		return nil, err
	}
	for _, v := range values {
		v.Text = strings.TrimSpace(withLF(v.Text))
		if v.Text == "" || brief.Get(v.Field) != "" {
			continue
		}
		data = []byte(fill(string(data), v))
		brief, err = Brief(data, "")
		if err != nil {
			return nil, err
		}
		if brief.Get(v.Field) != v.Text {
			return nil, fault.Heldf("%s: %.60q would be read as a placeholder or as other text; reword it", v.Field,
				v.Text)
		}
	}
	return data, nil
}

// Replace is Fill for a field that may be set: it gives the field the one value, and keeps every other byte.
func Replace(data []byte, v Value) ([]byte, error) {
	src := string(data)
	lines := scan(src)
	found := slices.DeleteFunc(briefSpans(lines), func(s span) bool { return !s.isFor(v.Field) })
	if len(found) == 0 || v.Text == "" {
		return Fill(data, v)
	}
	if !found[0].headed {
		found = found[1:] // fill writes over it.
	}
	for _, repeat := range slices.Backward(found) {
		src = src[:lines[repeat.from].start] + src[lines[repeat.to-1].end:]
	}
	return []byte(fill(src, v)), nil
}

// fill writes v over the field's placeholder, or else beside the other fields.
func fill(src string, v Value) string {
	d := draft{src: src, lines: scan(src), eol: "\n"}
	if len(d.lines) > 0 {
		d.eol = cmp.Or(src[d.lines[0].textEnd():d.lines[0].end], d.eol)
	}
	var known []span
	for _, s := range briefSpans(d.lines) {
		if s.headed {
			continue
		}
		if s.isFor(v.Field) {
			return d.overwrite(s, v)
		}
		if s.Field != "" {
			known = append(known, s)
		}
	}
	if len(known) > 0 {
		return d.addBeside(known, v)
	}
	return d.addFirst(v)
}

// draft is a brief that is about to get a field. Its methods return the new text.
type draft struct {
	src   string
	lines []line
	// eol is the line end that the file uses.
	eol string
}

// overwrite keeps the label as its author spelled it.
func (d draft) overwrite(field span, v Value) string {
	first, last := &d.lines[field.from], &d.lines[field.to-1]
	_, _, oldValue, _ := labelAt(first)
	label, ok := strings.CutSuffix(strings.TrimSpace(first.text[len(field.bullet):]), oldValue)
	if !ok {
		label = boldLabel(field.Label)
	}
	text := fieldText(field.bullet, strings.TrimSpace(label), v.Text, d.eol)
	return d.src[:first.start] + text + d.src[last.textEnd():]
}

// addBeside puts the Slug above the other fields, and any other below them.
func (d draft) addBeside(fields []span, v Value) string {
	label := boldLabel(string(v.Field))
	first, last := fields[0], fields[len(fields)-1]
	if v.Field == record.FieldSlug && first.bullet != "" {
		at := d.lines[first.from].start
		return d.src[:at] + fieldText(first.bullet, label, v.Text, d.eol) + d.eol + d.src[at:]
	}
	at := d.lines[last.to-1].textEnd()
	return d.src[:at] + d.eol + fieldText(last.bullet, label, v.Text, d.eol) + d.src[at:]
}

// addFirst puts a brief's first field above the first block that follows the
// title and is at the margin: an indented one would become part of its value.
func (d draft) addFirst(v Value) string {
	field := fieldText("- ", boldLabel(string(v.Field)), v.Text, d.eol) + d.eol
	for _, l := range d.lines[briefTitle(d.lines, briefSpans(d.lines))+1:] {
		if l.opens && l.depth == 0 && !l.isIndented() {
			return d.src[:l.start] + field + d.eol + d.src[l.start:]
		}
	}
	src := d.src
	if len(d.lines) == 0 {
		return src + field
	}
	if !strings.HasSuffix(src, d.eol) {
		src += d.eol
	}
	if !d.lines[len(d.lines)-1].blank() {
		src += d.eol
	}
	return src + field
}

func boldLabel(label string) string { return "**" + label + ":**" }

// fieldText writes a field without its last line end. A value of several lines
// always gets a bullet, because only indenting keeps them from being read as fields.
func fieldText(bullet, label, value, eol string) string {
	lines := strings.Split(value, "\n")
	if bullet == "" && len(lines) > 1 {
		bullet = "- "
	}
	if strings.Contains(bullet, "\t") {
		bullet = strings.TrimRight(bullet, " \t") + " "
	}
	var text strings.Builder
	text.WriteString(bullet + label)
	// A list, a fence or a line with outer spaces starts below the label.
	marker, _ := cutBullet(lines[0])
	startsBelow := marker != "" || opensFence(value) || strings.TrimSpace(lines[0]) != lines[0]
	if len(lines) == 1 || !startsBelow {
		text.WriteString(" " + lines[0])
		lines = lines[1:]
	}
	indent := strings.Repeat(" ", len(strings.ReplaceAll(bullet, "\t", "    ")))
	for _, l := range lines {
		text.WriteString(eol)
		if l != "" {
			text.WriteString(indent + l)
		}
	}
	return text.String()
}
