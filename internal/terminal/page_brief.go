package terminal

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// asked adds the brief. A short field stands beside its title, and a document below it.
func (p *page) asked() {
	const shortLines, shortTitle = 4, 20
	short := func(s sheet.Section) bool {
		return strings.Count(strings.TrimSpace(s.Text), "\n") < shortLines && len(s.Title) <= min(shortTitle, p.width/3)
	}
	// The loop's name and its target stand above the page already. Digests are for programs.
	asked := slices.DeleteFunc(slices.Clone(p.Sheet.Asked), func(s sheet.Section) bool {
		return s.Title == string(record.FieldSlug) && s.Text == p.Sheet.Loop.Short() ||
			s.Title == string(record.FieldTarget) && s.Text == p.Sheet.Target ||
			s.Title == string(record.FieldContract) || s.Title == string(record.FieldPlanEntry)
	})
	column := 0
	for _, s := range asked {
		if short(s) {
			column = max(column, widthOf(part{text: name(s.Title)})+2)
		}
	}
	for i, s := range asked {
		if !short(s) {
			p.document(spot{kind: kindSection, index: slices.Index(p.Sheet.Asked, s)}, s)
			continue
		}
		if i > 0 && !short(asked[i-1]) {
			p.blank()
		}
		title := part{name(s.Title), toneBold}
		title.text += spaces(column - widthOf(title)).text
		p.block(p.nextText(), title, s.Text, tonePlain)
	}
}

func (p *page) document(at spot, s sheet.Section) {
	p.blank()
	lines, title := paragraphs(s.Text), part{name(s.Title), toneBold}
	p.stopAt(stopFile, func() {
		p.line(at, foldSign(p.isDocumentFolded(at)), title, part{"  " + phrase.Count(len(lines), "line"), toneDim})
	})
	if p.isDocumentFolded(at) {
		return
	}
	for _, line := range lines {
		text := part{strings.TrimLeft(line, " "), tonePlain}
		if strings.HasPrefix(line, "#") {
			text.tone = toneBold
		}
		p.line(p.nextText(), spaces(2+min(len(line)-len(text.text), p.width/3)), text)
	}
}

// isDocumentFolded reports whether a document shows only its title. One that the diff has whole begins so.
func (p *page) isDocumentFolded(at spot) bool {
	inDiff := slices.ContainsFunc(p.files(), func(f sheet.File) bool {
		return f.Old == "" && len(f.Hunks) > 0 && f.Folded == "" && path.Base(f.Path) == p.Sheet.Asked[at.index].Title
	})
	return inDiff != p.toggled[at]
}

// earlier adds the last decision, and what became of its comments.
func (p *page) earlier() {
	e := p.Sheet.Earlier
	if e == nil {
		return
	}
	p.blank()
	p.line(spot{kind: kindEarlier, index: -1}, part{}, part{"Last time", toneBold},
		part{text: "  " + Describe(e.Token).Done + " by " + name(e.By)},
		part{", " + e.At.Local().Format(time.DateOnly), toneDim})
	if e.Reason != "" {
		p.block(p.nextText(), spaces(2), e.Reason, tonePlain)
	}
	for i, c := range e.Comments {
		at := spot{kind: kindEarlier, index: i}
		p.line(at, spaces(2), part{text: name(c.Where())}, movedTo(c), spaces(2), fate(c))
		if code := strings.TrimSpace(c.Code); code != "" {
			p.rows = append(p.rows, row{spot: at, parts: clip([]part{{"    > " + name(code), toneDim}}, p.width)})
		}
		p.block(at, spaces(4), c.Text, tonePlain)
	}
}

// movedTo says where a comment's line is today, if that is elsewhere.
func movedTo(c sheet.EarlierComment) part {
	switch {
	case c.Now.Path != "" && c.Now.Path != c.Path:
		return part{", now in " + name(c.Now.Path), toneDim}
	case c.Now.Line != 0 && c.Now.Line != c.Line:
		return part{", now line " + strconv.Itoa(c.Now.Line), toneDim}
	}
	return part{}
}

func fate(c sheet.EarlierComment) part {
	what := "line"
	if c.Line == 0 {
		what = "file"
	}
	if c.Changed {
		return part{"this " + what + " has changed", toneGood}
	}
	return part{"this " + what + " has NOT changed", toneWarn}
}
