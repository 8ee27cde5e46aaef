package terminal

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
)

// tone is what a part means. The palette decides how that looks.
type tone int

const (
	tonePlain tone = iota
	toneBold
	toneDim
	toneGood
	toneWarn
	toneBad
	toneKey
	toneOwn
	toneBar
	toneEscape
	toneAdded
	toneAddedWord
	toneRemoved
	toneRemovedWord
	toneCount
)

type palette [toneCount]lipgloss.Style

// monochrome tells tones apart by weight alone. No meaning rests on colour: each has a sign or a word too.
func monochrome() *palette {
	var p palette
	for _, t := range []tone{toneBold, toneBad, toneKey} {
		p[t] = p[t].Bold(true)
	}
	for _, t := range []tone{toneBar, toneEscape, toneAddedWord, toneRemovedWord} {
		p[t] = p[t].Reverse(true)
	}
	p[toneDim] = p[toneDim].Faint(true)
	return &p
}

// coloured uses the terminal's own sixteen colours, which suit its background whatever that is.
func coloured() *palette {
	p := monochrome()
	for t, c := range map[tone]color.Color{
		toneGood: lipgloss.Green, toneWarn: lipgloss.Yellow, toneBad: lipgloss.Red,
		toneKey: lipgloss.Cyan, toneOwn: lipgloss.Cyan, toneEscape: lipgloss.Yellow,
		toneAdded: lipgloss.Green, toneAddedWord: lipgloss.Green,
		toneRemoved: lipgloss.Red, toneRemovedWord: lipgloss.Red,
	} {
		p[t] = p[t].Foreground(c)
	}
	return p
}

// tinted leaves code in the colour of text, and shades the background of what changed. It needs true colour.
func tinted(background color.Color) *palette {
	const steps, line, word = 20, 3, 8
	p := coloured()
	green := lipgloss.Blend1D(steps, background, lipgloss.Color("#2ea043"))
	red := lipgloss.Blend1D(steps, background, lipgloss.Color("#f85149"))
	for t, c := range map[tone]color.Color{
		toneAdded: green[line], toneAddedWord: green[word], toneRemoved: red[line], toneRemovedWord: red[word],
	} {
		p[t] = lipgloss.NewStyle().Background(c)
	}
	return p
}

func (p *palette) paint(parts ...part) string {
	var b strings.Builder
	for _, each := range parts {
		b.WriteString(p[each.tone].Render(each.text))
	}
	return b.String()
}
