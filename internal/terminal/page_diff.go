package terminal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// piece is a line of a file's diff, or else a gap of lines that are not shown.
type piece struct {
	diff.Line
	gap     spot
	heading string
}

// pieces returns a file's hunks, with the lines that were asked for and the gaps between them.
func (p *page) pieces(f sheet.File) []piece {
	around := p.context[f.Path]
	if around == nil {
		around = &surroundings{}
	}
	var all []piece
	// The last line so far, on each side.
	var before, after int
	unchangedUpTo := func(end int, heading string) {
		for ; after < end; before, after = before+1, after+1 {
			switch n, last := after+1, len(all)-1; {
			case around.shown[n]:
				all = append(all, piece{Line: diff.Line{Old: before + 1, New: n, Spans: around.lines[n-1].Spans}})
			case last >= 0 && all[last].gap.kind == kindGap:
				all[last].gap.last = n
			default:
				all = append(all, piece{gap: spot{kind: kindGap, path: f.Path, new: n, last: n}, heading: heading})
			}
		}
	}
	for _, hunk := range f.Hunks {
		if i := slices.IndexFunc(hunk.Lines, func(l diff.Line) bool { return l.New != 0 }); i >= 0 {
			unchangedUpTo(hunk.Lines[i].New-1, hunk.Heading)
		}
		for _, line := range hunk.Lines {
			all = append(all, piece{Line: line})
			before, after = max(before, line.Old), max(after, line.New)
		}
	}
	if len(f.Hunks) > 0 {
		unchangedUpTo(len(around.lines), "")
	}
	return all
}

// place is where in a file a remark belongs. Line 0 is the whole file.
type place struct {
	side record.Side
	line int
}

// remark adds a finding, a comment or a warning. It is told the number of the line that it
// stands below, and must name its own if that is another.
type remark func(indent, below int)

func (p *page) diffOf(f sheet.File) {
	title := []part{{name(f.Path), toneBold}, {fmt.Sprintf("  +%d -%d", f.Added, f.Removed), toneDim}}
	p.stopAt(stopFile, func() {
		p.line(spot{kind: kindFile, path: f.Path}, foldSign(p.isFolded(f)), append(title, p.aboutFile(f)...)...)
	})
	if last := &p.rows[len(p.rows)-1]; p.width != unbounded && p.width > widthOf(last.parts...)+1 {
		last.parts = append(last.parts, part{" " + strings.Repeat("─", p.width-widthOf(last.parts...)-1), toneDim})
	}
	if p.isFolded(f) {
		return
	}
	if f.Omitted == diff.TooLarge {
		p.line(spot{path: f.Path, index: -1}, spaces(2), part{text: "Read it with "},
			part{p.DiffCommand + " -- -- " + name(phrase.ShellWord(":(top,literal)"+f.Path)), toneKey})
	}
	pieces, digits, shown := p.pieces(f), 1, map[place]bool{}
	for _, each := range pieces {
		digits = max(digits, len(strconv.Itoa(max(each.Old, each.New))))
		shown[p.placeOf(each.Line)] = true
	}
	remarks := p.remarks(f, func(at place) bool { return shown[at] })
	for _, add := range remarks[place{}] {
		add(2, 0)
	}
	inChange := false
	for _, each := range pieces {
		if each.gap.kind == kindGap {
			text := "⋯ " + phrase.Count(each.gap.last-each.gap.new+1, "line") + "  " + name(each.heading)
			p.rows = append(
				p.rows,
				row{spot: each.gap, parts: clip([]part{spaces(2*digits + 2), {text, toneDim}}, p.width)},
			)
			continue
		}
		first := len(p.rows)
		p.code(f, each.Line, digits)
		if each.Op != diff.Keep && !inChange {
			p.rows[first].stops |= stopHunk
		}
		inChange = each.Op != diff.Keep
		if at := p.placeOf(each.Line); at.line != 0 {
			for _, add := range remarks[at] {
				add(2*digits+2, at.line)
			}
		}
	}
}

// placeOf returns a line's place. A line that was removed since last time has none, as it need not be in the target.
func (p *page) placeOf(line diff.Line) place {
	if line.Op == diff.Remove && !p.sinceOnly {
		return place{record.Before, line.Old}
	}
	return place{record.After, line.New}
}

// remarks returns all that is said about a file, by place. What is about a line that is not shown goes to the top.
func (p *page) remarks(f sheet.File, isShown func(place) bool) map[place][]remark {
	all := map[place][]remark{}
	put := func(at place, r remark) {
		if !isShown(at) || at.line == 0 {
			at = place{}
		}
		all[at] = append(all[at], r)
	}
	for i, m := range f.Marks {
		if m.Kind != sheet.Finding {
			put(place{line: max(m.First, m.Last)}, func(indent, _ int) {
				at := spot{path: f.Path, index: i}
				p.stopAt(stopRemark, func() { p.line(at, spaces(indent), part{describeMark(m), toneWarn}) })
			})
		} else if n := slices.IndexFunc(p.Sheet.Findings, func(x record.Finding) bool { return x.ID == m.Finding }); n >= 0 {
			put(place{line: m.First}, func(indent, below int) {
				at := spot{kind: kindFinding, path: f.Path, new: below, id: string(m.Finding)}
				p.finding(at, indent, p.Sheet.Findings[n])
			})
		}
	}
	if e := p.Sheet.Earlier; e != nil {
		for i, c := range e.Comments {
			if c.Now.Path != f.Path || c.Now.Line == 0 || !isShown(place{line: c.Now.Line}) {
				continue
			}
			put(place{line: c.Now.Line}, func(indent, _ int) {
				at := spot{kind: kindEarlier, path: f.Path, index: i}
				lead := part{spaces(indent).text + "↺ ", toneDim}
				p.stopAt(stopRemark, func() { p.line(at, lead, part{"Last time  ", toneDim}, fate(c)) })
				p.block(at, spaces(indent+2), c.Text, toneDim)
			})
		}
	}
	for i, c := range p.Answer.Comments {
		if c.Path != f.Path {
			continue
		}
		put(place{c.Side, c.Line}, func(indent, below int) {
			where := ""
			if below != c.Line {
				where = " on " + c.Where()
			}
			p.comment(spot{kind: kindComment, path: f.Path, index: i}, indent, where)
		})
	}
	return all
}

func describeMark(m sheet.Mark) string {
	lines := "this file"
	if m.Last > m.First {
		lines = fmt.Sprintf("lines %d-%d", m.First, m.Last)
	} else if m.First != 0 {
		lines = fmt.Sprintf("line %d", m.First)
	}
	if m.Kind == sheet.Uncovered {
		return "? No test runs " + lines
	}
	return "? No test fails without the change to " + lines
}

func (p *page) comment(at spot, indent int, where string) {
	p.stopAt(stopRemark, func() {
		p.block(at, part{spaces(indent).text + "» ", toneOwn},
			"You"+name(where)+": "+p.Answer.Comments[at.index].Text, toneOwn)
	})
}

// code adds one line of a file: its two numbers, a mark if no test vouches for it, its sign and its text.
func (p *page) code(f sheet.File, line diff.Line, digits int) {
	sign, text, word := " ", tonePlain, tonePlain
	switch line.Op {
	case diff.Add:
		sign, text, word = "+", toneAdded, toneAddedWord
	case diff.Remove:
		sign, text, word = "-", toneRemoved, toneRemovedWord
	}
	parts := make([]part, len(line.Spans))
	for i, span := range line.Spans {
		parts[i] = part{span.Text, text}
		if span.Escape {
			parts[i].tone = toneEscape
		} else if span.Changed {
			parts[i].tone = word
		}
	}
	if line.Unterminated {
		parts = append(parts, part{" (no newline at the end)", toneDim})
	}
	number := func(n int) string {
		if n == 0 {
			return spaces(digits).text
		}
		return fmt.Sprintf("%*d", digits, n)
	}
	margin := part{" ", toneWarn}
	covers := func(m sheet.Mark) bool {
		return m.Kind != sheet.Finding && m.First != 0 && m.First <= line.New && line.New <= max(m.First, m.Last)
	}
	if slices.ContainsFunc(f.Marks, covers) {
		margin.text = "?"
	}
	numbers := number(line.Old) + " " + number(line.New)
	at := spot{kind: kindCode, path: f.Path, old: line.Old, new: line.New}
	for _, wrapped := range wrap(parts, p.width-2*digits-4, anywhere) {
		gutter := []part{{numbers, toneDim}, margin, {sign + " ", text}}
		p.rows = append(p.rows, row{spot: at, parts: append(gutter, wrapped...), fill: text})
		numbers, sign = spaces(2*digits).text+"↪", " "
	}
}
