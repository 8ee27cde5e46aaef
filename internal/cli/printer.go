package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/cli/go-gh/v2/pkg/tableprinter"
	"golang.org/x/term"

	"github.com/git-pdca/gh-pdca/internal/render"
)

// printer writes text for people. All text passes through it as a span, so
// nothing that a user or an agent wrote can steer the terminal.
type printer struct {
	out     *bufio.Writer
	program string
	colour  bool
	// width and height are 0 unless the output is a terminal.
	width, height int
}

// tone is how a span looks.
type tone int

const (
	tonePlain tone = iota
	toneBold
	toneDim
	toneGood
	toneWarn
	toneBad
	toneCommand
)

type span struct {
	text string
	tone tone
}

func plain(s string) span   { return span{s, tonePlain} }
func bold(s string) span    { return span{s, toneBold} }
func dim(s string) span     { return span{s, toneDim} }
func good(s string) span    { return span{s, toneGood} }
func warn(s string) span    { return span{s, toneWarn} }
func bad(s string) span     { return span{s, toneBad} }
func command(s string) span { return span{s, toneCommand} }

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func (a *app) printer(w io.Writer) *printer {
	p := &printer{out: bufio.NewWriterSize(w, 64<<10), program: a.program}
	if f, ok := w.(*os.File); ok && isTerminal(f) {
		p.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if p.width, p.height, _ = term.GetSize(int(f.Fd())); p.width == 0 {
			p.width, p.height = 80, 24
		}
	}
	return p
}

func (p *printer) flush() error {
	if err := p.out.Flush(); err != nil {
		return fmt.Errorf("write the output: %w", err)
	}
	return nil
}

func (p *printer) paint(t tone, text string) string {
	if !p.colour || t == tonePlain {
		return text
	}
	style := lipgloss.NewStyle()
	switch t {
	case toneBold:
		style = style.Bold(true)
	case toneDim:
		style = style.Faint(true)
	case toneGood:
		style = style.Foreground(lipgloss.Green)
	case toneWarn:
		style = style.Foreground(lipgloss.Yellow)
	case toneBad:
		style = style.Foreground(lipgloss.Red)
	default:
		style = style.Foreground(lipgloss.Cyan)
	}
	return style.Render(text)
}

func (p *printer) format(spans ...span) string {
	var b strings.Builder
	for _, s := range spans {
		if s.tone == toneCommand {
			s.text = p.suggested(s.text)
		}
		b.WriteString(p.paint(s.tone, strings.ReplaceAll(render.Terminal(s.text), "\n", " ")))
	}
	return b.String()
}

// raw writes what is already safe. A failed write shows at flush.
func (p *printer) raw(s string) { _, _ = p.out.WriteString(s) }

// line prints spans as one line.
func (p *printer) line(spans ...span) { p.raw(strings.TrimRight(p.format(spans...), " ") + "\n") }

// block prints text of many lines, each behind indent.
func (p *printer) block(indent string, s span) {
	for line := range strings.Lines(render.Terminal(s.text)) {
		p.line(plain(indent), span{strings.TrimRight(line, "\n"), s.tone})
	}
}

// table prints rows in columns that fit a terminal, and otherwise separated by
// tabs with no header.
func (p *printer) table(header []string, rows [][]span) {
	t := tableprinter.New(p.out, p.width > 0, p.width)
	t.AddHeader(header, tableprinter.WithColor(func(s string) string { return p.paint(toneDim, s) }))
	for _, row := range rows {
		for _, cell := range row {
			t.AddField(
				render.Line(cell.text),
				tableprinter.WithColor(func(s string) string { return p.paint(cell.tone, s) }),
			)
		}
		t.EndRow()
	}
	_ = t.Render() // A failed write shows at flush.
}

// markdown prints a document: as it is to a file or a pipe, and to a terminal
// with its headings in bold.
func (p *printer) markdown(text string) {
	if p.width == 0 {
		p.raw(text)
		return
	}
	for line := range strings.Lines(text) {
		s := plain(strings.TrimRight(line, "\r\n"))
		if strings.HasPrefix(line, "#") {
			s.tone = toneBold
		}
		p.line(s)
	}
}
