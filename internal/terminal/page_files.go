package terminal

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// change adds the list of files and their diffs. A lone file needs no list.
func (p *page) change() {
	files, earlier := p.files(), p.Sheet.Earlier
	switch {
	case p.sinceOnly && len(files) == 0:
		p.heading(part{"No line has changed since last time", toneBold}, p.whole())
	case p.sinceOnly:
		p.heading(part{"Changed since last time", toneBold}, part{text: "  " + size(files)}, p.whole())
	case earlier != nil && earlier.Unknown != "":
		p.heading(part{"The whole change", toneBold}, part{text: "  " + size(files)})
		p.block(p.nextText(), part{"  ! ", toneWarn},
			"What changed since last time is not known: "+earlier.Unknown, tonePlain)
	case earlier != nil || len(files) > 1:
		p.heading(part{"The whole change", toneBold}, part{text: "  " + size(files)})
	}
	if len(files) > 1 {
		p.list(files)
	}
	for _, f := range files {
		p.blank()
		p.diffOf(f)
	}
	headed := false
	for i, c := range p.Answer.Comments {
		if f := p.file(c.Path); f != nil && !p.isFolded(*f) {
			continue
		}
		if !headed {
			p.heading(part{"Your comments on files that are not shown", toneBold})
			headed = true
		}
		p.comment(spot{kind: kindComment, index: i}, 2, " on "+c.Where())
	}
}

func (p *page) whole() part {
	return part{"  (the whole change: " + size(p.Sheet.Files) + ")", toneDim}
}

func size(files []sheet.File) string {
	var added, removed int
	for _, f := range files {
		added, removed = added+f.Added, removed+f.Removed
	}
	return fmt.Sprintf("%s, +%d -%d", phrase.Count(len(files), "file"), added, removed)
}

func (p *page) list(files []sheet.File) {
	var added, removed int
	for _, f := range files {
		added, removed = max(added, len(fmt.Sprint(f.Added))), max(removed, len(fmt.Sprint(f.Removed)))
	}
	for _, f := range files {
		parts := []part{
			{fmt.Sprintf("%+*d ", added+1, f.Added), toneGood},
			{fmt.Sprintf("%*s  ", removed+1, fmt.Sprint("-", f.Removed)), toneBad},
			{text: name(f.Path)},
		}
		p.line(spot{kind: kindListed, id: f.Path}, spaces(2), append(parts, p.aboutFile(f)...)...)
	}
}

// aboutFile returns what there is to know of a file, apart from its lines.
func (p *page) aboutFile(f sheet.File) []part {
	var parts []part
	say := func(text string, t tone) {
		if text != "" {
			parts = append(parts, part{"  " + name(text), t})
		}
	}
	switch {
	case f.OldPath != "":
		say("renamed from "+f.OldPath, toneDim)
	case f.OldMode == "" && f.NewMode != "":
		say("new", toneDim)
	case f.NewMode == "" && f.OldMode != "":
		say("removed", toneDim)
	}
	say(f.Kind(), toneWarn)
	say(map[diff.Omission]string{diff.Binary: "binary", diff.TooLarge: "too large to show"}[f.Omitted], toneWarn)
	say(f.Why, toneWarn)
	if p.isFolded(f) && f.Folded != "" {
		say("folded: "+f.Folded, toneDim)
	}
	return parts
}

func (p *page) isFolded(f sheet.File) bool {
	return (f.Folded != "") != p.toggled[spot{kind: kindFile, path: f.Path}]
}

// toggle folds a file or a section, or unfolds it.
func (p *page) toggle(at spot) { p.toggled[at] = !p.toggled[at] }

func (p *page) unfold(path string) {
	if f := p.file(path); f != nil && p.isFolded(*f) {
		p.toggle(spot{kind: kindFile, path: path})
	}
}

// widen shows a file's unchanged lines from first to last.
func (p *page) widen(path string, first, last int) error {
	f := p.file(path)
	if f == nil || len(f.Hunks) == 0 || f.NewMode == "" || f.NewMode == record.ModeSubmodule {
		return nil
	}
	if p.context[path] == nil {
		lines, err := p.Lines(*f)
		if err != nil {
			return err
		}
		p.context[path] = &surroundings{lines: lines, shown: map[int]bool{}}
	}
	around := p.context[path]
	for n := max(first, 1); n <= min(last, len(around.lines)); n++ {
		around.shown[n] = true
	}
	return nil
}
