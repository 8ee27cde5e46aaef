package terminal

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// View implements tea.Model. From the top: a bar, the page, an editor or a question if one is open, and the keys.
func (s *screen) View() tea.View {
	view := tea.View{AltScreen: true}
	if len(s.rows) == 0 {
		return view
	}
	lines := append([]string{s.bar()}, s.body()...)
	if s.editor != nil {
		if view.Cursor = s.editor.area.Cursor(); view.Cursor != nil {
			view.Cursor.Y += len(lines) + 1
		}
	}
	lines = append(append(lines, s.panel()...), s.foot())
	view.SetContent(strings.Join(lines, "\n"))
	return view
}

func (s *screen) bodyHeight() int { return max(1, s.height-2-len(s.panel())) }

// spread draws one line, with left cut short to make room for right.
func (s *screen) spread(left []part, right part, fill tone) string {
	tail := clip([]part{right}, s.columns*2/3)
	left = clip(left, s.columns-widthOf(tail...))
	gap := part{spaces(s.columns - widthOf(left...) - widthOf(tail...)).text, fill}
	return s.palette.paint(slices.Concat(left, []part{gap}, tail)...)
}

// bar names the loop, and the file that the cursor is in.
func (s *screen) bar() string {
	left := " " + s.Sheet.Loop.Short()
	if s.Turn != "" {
		left = " [" + s.Turn + "]" + left
	}
	if title := name(s.Sheet.Title); title != "" && title != s.Sheet.Loop.Short() {
		left += ": " + title
	}
	right, files := "into "+s.Sheet.Target, s.files()
	if i := slices.IndexFunc(files, func(f sheet.File) bool { return f.Path == s.at().path }); i >= 0 {
		right = fmt.Sprintf("%d/%d %s", i+1, len(files), files[i].Path)
	}
	return s.spread([]part{{left, toneBar}}, part{"  " + name(right) + " ", toneBar}, toneBar)
}

func (s *screen) body() []string {
	lines := make([]string, s.bodyHeight())
	if s.help {
		help := s.helpLines()
		copy(lines, help[min(s.helpTop, len(help)):])
		return lines
	}
	for i := range min(len(lines), len(s.rows)-s.top) {
		r, pointer := s.rows[s.top+i], spaces(1)
		parts := slices.Clone(r.parts)
		if s.top+i == s.cursor {
			pointer = part{"▌", toneKey}
			if r.kind == kindCode {
				parts[0].tone = toneBar
			}
		}
		if r.fill != tonePlain {
			parts = append(parts, part{spaces(s.width - widthOf(parts...)).text, r.fill})
		}
		lines[i] = s.palette.paint(pointer) + s.palette.paint(clip(parts, s.width)...)
	}
	return lines
}

// panel returns the lines of the editor or the question.
func (s *screen) panel() []string {
	rule := func(title ...part) string {
		title = clip(append([]part{{"── ", toneDim}}, title...), s.columns-1)
		return s.palette.paint(
			append(title, part{" " + strings.Repeat("─", s.columns-widthOf(title...)-1), toneDim})...)
	}
	if s.editor != nil {
		return append([]string{rule(part{s.editor.title, toneBold})}, strings.Split(s.editor.area.View(), "\n")...)
	}
	if s.question == nil || !s.question.shown {
		return nil
	}
	toSign := s.toSign(s.question.token)
	if room := max(2, s.height-4); len(toSign) > room {
		toSign = append(toSign[:room-1], []part{{fmt.Sprintf("  and %d more", len(toSign)-room+1), toneDim}})
	}
	lines := []string{rule(toSign[0]...)}
	for _, line := range toSign[1:] {
		lines = append(lines, s.palette.paint(clip(line, s.columns)...))
	}
	return lines
}

// foot has the notice, or else as many of the keys that matter now as fit.
func (s *screen) foot() string {
	var position part
	if body := s.bodyHeight(); len(s.rows) > body && s.editor == nil && s.question == nil && !s.help {
		position = part{fmt.Sprintf(" %d%% ", 100*min(s.top+body, len(s.rows))/len(s.rows)), toneDim}
	}
	if s.notice.text != "" {
		return s.spread([]part{spaces(1), s.notice}, part{}, tonePlain)
	}
	hints := s.hints()
	for {
		var parts []part
		for _, h := range hints {
			parts = append(parts, part{" " + h.keys, toneKey}, part{" " + h.does + " ", toneDim})
		}
		if len(hints) <= 2 || widthOf(parts...)+widthOf(position) <= s.columns {
			return s.spread(parts, position, tonePlain)
		}
		hints = slices.Delete(hints, len(hints)-2, len(hints)-1) // The last one stays.
	}
}

func (r row) text() string {
	var b strings.Builder
	for _, p := range r.parts {
		b.WriteString(p.text)
	}
	return b.String()
}
