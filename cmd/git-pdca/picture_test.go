//go:build unix

package main

import (
	"fmt"
	"html"
	"image/color"
	"io"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// The picture's terminal, in cells, and the size of a cell and of the margin, in pixels.
const (
	pictureColumns, pictureRows = 106, 28
	cellWidth, cellHeight       = 8, 17
	pictureMargin               = 12
)

// drawScreen returns an SVG of the screen. Each run of cells in one style is fitted to its columns, whatever the font.
func drawScreen(screen *vt.Emulator) string {
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="ui-monospace,Menlo,Consolas,DejaVu Sans Mono,monospace" font-size="13.3">`+"\n"+
		`<rect width="100%%" height="100%%" rx="8" fill="#14181f"/>`+"\n",
		pictureColumns*cellWidth+2*pictureMargin, pictureRows*cellHeight+2*pictureMargin)
	for row := range pictureRows {
		for from, to := 0, 0; from < pictureColumns; from = to {
			style, text := screen.CellAt(from, row).Style, ""
			for ; to < pictureColumns && screen.CellAt(to, row).Style.Equal(&style); to++ {
				text += screen.CellAt(to, row).Content
			}
			drawRun(&svg, from, row, text, style)
		}
	}
	return svg.String() + "</svg>\n"
}

func drawRun(svg io.Writer, column, row int, text string, style uv.Style) {
	x, y := pictureMargin+column*cellWidth, pictureMargin+row*cellHeight
	ink, paper := webColour(style.Fg, "#dde3ea"), webColour(style.Bg, "#14181f")
	if style.Attrs&uv.AttrReverse != 0 {
		ink, paper = paper, ink
	}
	if paper != "#14181f" {
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n",
			x, y, ansi.StringWidth(text)*cellWidth, cellHeight, paper)
	}
	words := strings.TrimSpace(text)
	if words == "" {
		return
	}
	var emphasis string
	if style.Attrs&uv.AttrBold != 0 {
		emphasis += ` font-weight="bold"`
	}
	if style.Attrs&uv.AttrFaint != 0 {
		emphasis += ` opacity=".6"`
	}
	// Browsers join plain spaces, and keep those that do not break.
	fmt.Fprintf(svg, `<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`+"\n",
		x+strings.Index(text, words)*cellWidth, y+cellHeight-4, ansi.StringWidth(words)*cellWidth, ink, emphasis,
		strings.ReplaceAll(html.EscapeString(words), " ", "\u00a0"))
}

// webColour gives a colour as a terminal with a dark theme would show it.
func webColour(c color.Color, unset string) string {
	theme := [...]string{"#484f58", "#ff7b72", "#56d364", "#e3b341", "#79c0ff", "#d2a8ff", "#56d4dd", "#dde3ea"}
	switch c := c.(type) {
	case nil:
		return unset
	case ansi.BasicColor:
		return theme[int(c)%len(theme)]
	default:
		r, g, b, _ := c.RGBA()
		return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
	}
}
