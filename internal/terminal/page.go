package terminal

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// proseWidth is as long as a line of prose gets, however wide the terminal is.
const proseWidth = 110

// kind is what a row shows.
type kind int

const (
	kindText kind = iota
	// kindSection is the title of a long part of the brief, or of a document.
	kindSection
	// kindListed is a file in the list of files, and kindFile the heading of its diff.
	kindListed
	kindFile
	// kindGap stands for unchanged lines that are not shown.
	kindGap
	kindCode
	kindFinding
	kindGate
	kindComment
	kindEarlier
)

// spot says what a row is about. The rows of one wrapped line share a spot, and it outlasts a new layout.
type spot struct {
	kind kind
	// path is set for all that is in a file's diff.
	path string
	// old and new are a line's numbers. Of a gap, new and last are its first and last line.
	old, new, last int
	// id names a finding or a gate.
	id string
	// index counts comments, sections and plain lines, each for themselves.
	index int
}

// stop is a set of the jumps that end at a row.
type stop int

const (
	stopFile stop = 1 << iota
	stopHunk
	stopRemark
)

// row is one line of the terminal.
type row struct {
	spot
	parts []part
	// fill is the tone of the rest of the line.
	fill  tone
	stops stop
}

// page is a sheet, with what the person has typed and unfolded, as rows.
type page struct {
	Review
	// sinceOnly shows only what changed since the earlier decision.
	sinceOnly bool
	// toggled has the files and sections that the person has folded or unfolded.
	toggled map[spot]bool
	// context has the unchanged lines that were asked for, by path.
	context map[string]*surroundings

	width int
	rows  []row
	// texts counts the plain lines so far.
	texts int
}

// surroundings are a file's lines, and the numbers of those to show although no hunk has them.
type surroundings struct {
	lines []diff.Line
	shown map[int]bool
}

func newPage(r Review) *page {
	p := &page{Review: r, toggled: map[spot]bool{}, context: map[string]*surroundings{}}
	p.Answer.Comments, p.Answer.Clears = slices.Clone(r.Answer.Comments), slices.Clone(r.Answer.Clears)
	p.sinceOnly = p.knowsSince()
	return p
}

func (p *page) knowsSince() bool { return p.Sheet.Earlier != nil && p.Sheet.Earlier.Unknown == "" }

// files returns the files in view.
func (p *page) files() []sheet.File {
	if p.sinceOnly {
		return p.Sheet.Earlier.Since
	}
	return p.Sheet.Files
}

// file returns the file in view with a path, or nil.
func (p *page) file(path string) *sheet.File {
	files := p.files()
	if i := slices.IndexFunc(files, func(f sheet.File) bool { return f.Path == path }); i >= 0 {
		return &files[i]
	}
	return nil
}

// layOut makes the rows anew.
func (p *page) layOut(width int) {
	p.width, p.rows, p.texts = width, p.rows[:0], 0
	p.asked()
	p.earlier()
	p.evidence()
	p.change()
}

// find returns the index of the first row that matches, or -1.
func (p *page) find(match func(spot) bool) int {
	return slices.IndexFunc(p.rows, func(r row) bool { return match(r.spot) })
}

// nextText returns the spot for another plain line.
func (p *page) nextText() spot {
	p.texts++
	return spot{kind: kindText, index: p.texts}
}

// line adds a line of prose. Its first row begins with lead, and the others with as many spaces.
func (p *page) line(at spot, lead part, parts ...part) {
	width := p.width
	if width != unbounded {
		width = min(width, proseWidth)
	}
	for _, line := range wrap(parts, width-widthOf(lead), atSpaces) {
		p.rows = append(p.rows, row{spot: at, parts: append([]part{lead}, line...)})
		lead = spaces(widthOf(lead))
	}
}

// block adds a text of many lines, with lead before the first.
func (p *page) block(at spot, lead part, text string, t tone) {
	for _, line := range paragraphs(text) {
		p.line(at, lead, part{line, t})
		lead = spaces(widthOf(lead))
	}
}

// heading begins a part of the page.
func (p *page) heading(parts ...part) {
	p.blank()
	p.line(p.nextText(), part{}, parts...)
}

func (p *page) blank() {
	if len(p.rows) > 0 {
		p.rows = append(p.rows, row{spot: p.nextText()})
	}
}

// stopAt makes the first row that add adds a stop.
func (p *page) stopAt(s stop, add func()) {
	first := len(p.rows)
	add()
	p.rows[first].stops |= s
}

func foldSign(folded bool) part {
	if folded {
		return part{"▸ ", toneDim}
	}
	return part{"▾ ", toneDim}
}
