package intake

import (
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
		if brief, err = Brief(data, ""); err != nil {
			return nil, err
		}
		if brief.Get(v.Field) != v.Text {
			return nil, fault.Heldf("%s: %.60q would be read as a placeholder or as other text; reword it", v.Field, v.Text)
		}
	}
	return data, nil
}

// fill writes v over the field's placeholder, or else beside the other fields.
func fill(src string, v Value) string {
	lines := scan(src)
	eol := "\n"
	if len(lines) > 0 && lines[0].end > lines[0].start+len(lines[0].text) {
		eol = src[lines[0].start+len(lines[0].text) : lines[0].end]
	}
	fields := slices.DeleteFunc(spans(lines), func(s span) bool { return s.CarriedForward })
	if i := slices.IndexFunc(fields, func(s span) bool {
		return s.Field == v.Field || strings.EqualFold(s.Label, string(v.Field))
	}); i >= 0 {
		first, last := &lines[fields[i].from], &lines[fields[i].to-1]
		_, _, old, _ := labelAt(first)
		head, ok := strings.CutSuffix(strings.TrimSpace(first.text[len(fields[i].bullet):]), old)
		if !ok {
			head = "**" + fields[i].Label + ":**"
		}
		return src[:first.start] + fieldText(fields[i].bullet, strings.TrimSpace(head), v.Text, eol) + src[last.start+len(last.text):]
	}

	label := "**" + string(v.Field) + ":**"
	fields = slices.DeleteFunc(fields, func(s span) bool { return s.Field == "" })
	if len(fields) > 0 {
		if first := fields[0]; v.Field == record.FieldSlug && first.bullet != "" {
			at := lines[first.from].start
			return src[:at] + fieldText(first.bullet, label, v.Text, eol) + eol + src[at:]
		}
		last := fields[len(fields)-1]
		at := lines[last.to-1].start + len(lines[last.to-1].text)
		return src[:at] + eol + fieldText(last.bullet, label, v.Text, eol) + src[at:]
	}

	// The first field goes above the first block that is not the title and is at
	// the margin: an indented one would become part of its value.
	title := titleLine(lines)
	for i := title + 1; i < len(lines); i++ {
		if l := &lines[i]; l.opens && l.depth == 0 && strings.TrimLeft(l.text, " \t") == l.text {
			return src[:l.start] + fieldText("- ", label, v.Text, eol) + eol + eol + src[l.start:]
		}
	}
	if n := len(lines); n > 0 {
		if !strings.HasSuffix(src, eol) {
			src += eol
		}
		if !lines[n-1].blank() {
			src += eol
		}
	}
	return src + fieldText("- ", label, v.Text, eol) + eol
}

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
	text := bullet + label
	marker, _ := cutBullet(lines[0])
	block := marker != "" || strings.HasPrefix(value, "```") || strings.HasPrefix(value, "~~~")
	if len(lines) == 1 || !block && strings.TrimSpace(lines[0]) == lines[0] {
		text, lines = text+" "+lines[0], lines[1:]
	}
	indent := strings.Repeat(" ", len(strings.ReplaceAll(bullet, "\t", "    ")))
	for i, l := range lines {
		if lines[i] = eol; l != "" {
			lines[i] += indent + l
		}
	}
	return text + strings.Join(lines, "")
}
