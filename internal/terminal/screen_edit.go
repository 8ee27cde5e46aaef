package terminal

import (
	"cmp"
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// editor takes a text at the foot of the screen.
type editor struct {
	title string
	// enter says what that key does.
	enter string
	area  textarea.Model
	// limit is the most bytes that can be signed.
	limit int
	// save takes the text when the editor closes, or when the program is stopped with it open.
	save func(text string) error
	// cancels makes Escape put the text aside. Otherwise it is saved as with Enter.
	cancels bool
	// then follows a save by Enter. It may be nil.
	then func() tea.Cmd
}

func (e *editor) text() string { return strings.TrimSpace(e.area.Value()) }

// update drops the area's commands, which blink its cursor and read the clipboard through other programs.
func (e *editor) update(msg tea.Msg) { e.area, _ = e.area.Update(msg) }

func (e *editor) fit(columns, height int) {
	e.area.MaxHeight = max(1, height/3)
	e.area.SetWidth(min(columns, proseWidth))
}

func (s *screen) edit(e *editor, text string) {
	e.area = textarea.New()
	e.area.Prompt, e.area.ShowLineNumbers = " > ", false
	e.area.DynamicHeight, e.area.MinHeight, e.area.MaxContentHeight = true, 1, record.MaxReason
	e.area.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter", "shift+enter")
	e.area.SetStyles(textarea.Styles{})
	e.area.SetVirtualCursor(false)
	e.fit(s.columns, s.height)
	e.area.SetValue(cmp.Or(s.unsaved[e.title], text))
	e.area.Focus()
	delete(s.unsaved, e.title)
	s.editor = e
}

func (s *screen) pressInEditor(key tea.KeyPressMsg) tea.Cmd {
	e, enter := s.editor, key.String() == "enter"
	switch {
	case !enter && key.String() != "esc":
		e.update(key)
	case !enter && e.cancels:
		s.editor, s.unsaved[e.title] = nil, e.text()
	case len(e.text()) > e.limit:
		s.tell(fmt.Sprintf("That is %d bytes, and %d can be signed. Shorten it.", len(e.text()), e.limit))
	default:
		s.editor = nil
		s.changed(e.save(e.text()))
		if enter && e.then != nil {
			return e.then()
		}
	}
	return nil
}

// editComment edits the comment under the cursor, or the one on its line or file.
func (s *screen) editComment() {
	at := s.at()
	if at.kind == kindListed {
		at.path = at.id
	}
	var index int
	var c record.Comment
	switch {
	case at.kind == kindComment:
		index, c = at.index, s.Answer.Comments[at.index]
	case at.path == "" || at.kind == kindGap:
		s.tell("Move to a line of code or a file's name first. The rest goes in your reason.")
		return
	default:
		index, c = s.commentAt(at.path, s.placeAtCursor())
	}
	if why := s.whyNoComment(c.Path); why != "" && index == len(s.Answer.Comments) {
		s.tell(why)
		return
	}
	title := "Comment on " + name(c.Where())
	if c.Side == record.Before {
		title += ", which is removed"
	}
	s.edit(&editor{title: title, enter: "save", limit: record.MaxCommentText, save: func(text string) error {
		c.Text = text
		return s.setComment(index, c)
	}}, c.Text)
}

// placeAtCursor returns the place of the line under the cursor, or of the line that a remark stands below.
// A line that was removed since last time gives way to the one that follows it.
func (s *screen) placeAtCursor() place {
	path, i := s.at().path, s.cursor
	for i > 0 && s.rows[i].path != "" && s.rows[i].kind != kindCode && s.rows[i].kind != kindFile {
		i--
	}
	switch at := s.rows[i]; {
	case at.kind != kindCode:
		return place{}
	case at.new != 0:
		return place{line: at.new}
	case !s.sinceOnly:
		return place{record.Before, at.old}
	}
	for ; i < len(s.rows) && s.rows[i].path == path; i++ {
		if s.rows[i].kind == kindCode && s.rows[i].new != 0 {
			return place{line: s.rows[i].new}
		}
	}
	return place{}
}

func (s *screen) editClearance() {
	at := s.at()
	if at.kind != kindFinding && at.kind != kindGate || !s.Sheet.NeedsClearing(at.id) {
		s.tell("Move to an open finding or a red gate first: f goes to the next.")
		return
	}
	e := &editor{title: "Why is finding " + at.id + " fine?", enter: "clear it", limit: record.MaxReason, cancels: true}
	if at.kind == kindGate {
		e.title, e.enter = "Why may gate "+name(at.id)+" stay red?", "waive it"
	}
	e.save = func(reason string) error { return s.setClearance(at.id, reason) }
	s.edit(e, s.clearance(at.id))
}

func (s *screen) editReason(token record.Token) {
	title := Describe(token).Ask + ". Why?"
	if token == record.TokenAccept || token.Iterates() && len(s.Answer.Comments) > 0 {
		title = Describe(token).Ask + ". Anything to add?"
	}
	s.edit(&editor{
		title: title, enter: "go on", limit: record.MaxReason,
		save: s.setReason, then: func() tea.Cmd { return s.ask(token) },
	}, s.Answer.Reason)
}

func (s *screen) editSearch() {
	s.edit(&editor{
		title: "Search", enter: "find", limit: record.MaxReason,
		save: func(text string) error { s.sought = text; return nil },
		then: func() tea.Cmd { s.search(1); return nil },
	}, "")
}

// remove takes back the person's comment or clearance under the cursor.
func (s *screen) remove() {
	at := s.at()
	index := at.index
	if at.kind == kindCode {
		index, _ = s.commentAt(at.path, s.placeAtCursor())
	}
	switch reason := s.clearance(at.id); {
	case (at.kind == kindComment || at.kind == kindCode) && index < len(s.Answer.Comments):
		c := s.Answer.Comments[index]
		s.undo = func() error { return s.setComment(len(s.Answer.Comments), c) }
		s.tell("Removed your comment. u brings it back.")
		s.changed(s.setComment(index, record.Comment{}))
	case (at.kind == kindFinding || at.kind == kindGate) && reason != "":
		s.undo = func() error { return s.setClearance(at.id, reason) }
		s.tell("Removed your clearance. u brings it back.")
		s.changed(s.setClearance(at.id, ""))
	default:
		s.tell("Move to one of your comments or clearances first.")
	}
}

func (s *screen) restore() {
	if s.undo != nil {
		s.changed(s.undo())
		s.undo = nil
	}
}
