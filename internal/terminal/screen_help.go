package terminal

import "fmt"

// hint says what some keys do.
type hint struct{ keys, does string }

// hints returns the keys that matter where the cursor is, the most useful first, and then the way out.
func (s *screen) hints() []hint {
	switch {
	case s.editor != nil && s.editor.cancels:
		return []hint{{"enter", s.editor.enter}, {"ctrl+j", "new line"}, {"esc", "cancel"}}
	case s.editor != nil:
		return []hint{{"enter", s.editor.enter}, {"ctrl+j", "new line"}, {"esc", "back to the page"}}
	case s.question != nil && s.question.shown && s.question.token != "":
		return []hint{{"y", "sign it"}, {"e", "edit the reason"}, {"esc", "go back"}}
	case s.question != nil && s.question.shown:
		return []hint{{"y", "sign it"}, {"esc", "go back"}}
	case s.help:
		return []hint{{"j k", "scroll"}, {"esc", "back to the page"}}
	}
	hints := append(s.hintsAtCursor(), hint{"A", "accept"}, hint{"R", "send back"})
	if s.sinceOnly {
		hints = append(hints, hint{"v", "whole change"})
	} else if s.knowsSince() {
		hints = append(hints, hint{"v", "since last time"})
	}
	if s.Turn != "" {
		hints = append(hints, hint{"s", "skip"}, hint{"q", "stop"})
	} else {
		hints = append(hints, hint{"q", "later"})
	}
	if s.firstOpen() != "" {
		hints = append(hints, hint{"f", "next finding"})
	}
	return append(hints, hint{"]", "next change"}, hint{"tab", "next file"}, hint{"/", "search"}, hint{"?", "help"})
}

func (s *screen) hintsAtCursor() []hint {
	switch at := s.at(); {
	case at.kind == kindCode:
		return []hint{{"c", "comment"}, {"+", "context"}}
	case at.kind == kindGap:
		return []hint{{"enter", "show more"}}
	case at.kind == kindComment:
		return []hint{{"c", "edit"}, {"d", "remove"}}
	case at.kind == kindListed, at.kind == kindEarlier && at.path == "" && at.index >= 0:
		return []hint{{"enter", "go there"}}
	case at.kind == kindFile && s.isFolded(*s.file(at.path)), at.kind == kindSection && s.isDocumentFolded(at):
		return []hint{{"enter", "unfold"}}
	case at.kind == kindFile, at.kind == kindSection:
		return []hint{{"enter", "fold"}}
	case s.clearance(at.id) != "":
		return []hint{{"x", "edit"}, {"d", "take back"}}
	case at.kind == kindGate && s.Sheet.NeedsClearing(at.id):
		return []hint{{"x", "waive"}}
	case s.Sheet.NeedsClearing(at.id):
		return []hint{{"x", "clear"}}
	}
	return nil
}

func (s *screen) helpLines() []string {
	var lines []string
	for _, h := range []hint{
		{"j k  space b", "down and up, by a line and by a screen (g G: top, end)"},
		{"] [", "next and previous change"},
		{"tab  } {  l", "next and previous file, and the list of files"},
		{"f F", "next and previous finding, comment or untested line"},
		{"/  n N", "search, next and previous match"},
		{"enter", "open what is under the cursor"},
		{"+  z", "more lines around the cursor; fold or unfold the file"},
		{"v", "the whole change, or only what changed since last time"},
		{},
		{"c", "comment on the line or the file, or edit your comment"},
		{"x", "clear the finding or waive the gate, with a reason"},
		{"d  u", "remove your comment or clearance; bring it back"},
		{},
		{"A", "accept exactly this content"},
		{"R  P", "send it back for another attempt; for a new brief"},
		{"X", "end the loop for good"},
		{"S", "sign your clearances, and decide later"},
		{"s  q", "skip to the next in a queue; stop"},
	} {
		parts := []part{{fmt.Sprintf("  %-14s", h.keys), toneKey}, {text: h.does}}
		lines = append(lines, s.palette.paint(clip(parts, s.columns)...))
	}
	note := part{"  Nothing is signed until you press y. What you type is kept until then.", toneDim}
	pager := []part{{"  For your own pager or diff tool: ", toneDim}, {s.DiffCommand, toneKey}}
	return append(lines, "", s.palette.paint(clip([]part{note}, s.columns)...),
		s.palette.paint(clip(pager, s.columns)...))
}

func (s *screen) pressInHelp(key string) {
	switch key {
	case "j", "down":
		s.helpTop = max(0, min(s.helpTop+1, len(s.helpLines())-s.bodyHeight()))
	case "k", "up":
		s.helpTop = max(0, s.helpTop-1)
	default:
		s.help = false
	}
}
