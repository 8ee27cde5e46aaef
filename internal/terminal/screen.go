package terminal

import (
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// Screen shows a review on the whole terminal. The answer has all that was typed, even with an error.
func Screen(ctx context.Context, r Review) (sheet.Answer, Exit, error) {
	s := newScreen(r)
	program := tea.NewProgram(s,
		tea.WithContext(ctx), tea.WithInput(r.In), tea.WithOutput(r.Out), tea.WithoutSignalHandler())
	_, err := program.Run()
	if err != nil {
		s.exit, err = Stop, fmt.Errorf("show the review: %w", err)
	}
	if s.editor != nil {
		err = errors.Join(err, s.editor.save(s.editor.text()))
	}
	if s.exit == Sign {
		s.Answer.Token = s.question.token
	}
	return s.Answer, s.exit, err
}

// screen is a window on a page, with a cursor. At most one of editor, question and help is open.
type screen struct {
	*page
	palette         *palette
	columns, height int
	// cursor and top are indexes of rows.
	cursor, top int
	// notice stands in the last line until the next key.
	notice part
	sought string
	// undo brings back what was removed last. It may be nil.
	undo func() error
	// unsaved has the texts of the editors that were cancelled, by their titles.
	unsaved map[string]string

	editor   *editor
	question *question
	help     bool
	// helpTop is the first line of the help that is shown.
	helpTop int
	exit    Exit
}

func newScreen(r Review) *screen {
	s := &screen{page: newPage(r), palette: monochrome(), unsaved: map[string]string{}}
	if r.Colour {
		s.palette = coloured()
	}
	if typed := Typed(r.Answer); typed != "" {
		s.notice = part{"Kept from before, and not signed yet: " + typed + ".", toneOwn}
	}
	return s
}

// Init implements tea.Model.
func (s *screen) Init() tea.Cmd { return nil }

// Update implements tea.Model.
func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.resize(msg.Width, msg.Height)
	case tea.ColorProfileMsg:
		if s.Colour && msg.Profile == colorprofile.TrueColor {
			cmd = tea.RequestBackgroundColor
		}
	case tea.BackgroundColorMsg:
		if s.Colour {
			s.palette = tinted(msg.Color)
		}
	case *question:
		msg.shown = true
	case tea.KeyPressMsg:
		cmd = s.press(msg)
	case tea.PasteMsg:
		if s.editor != nil {
			s.editor.update(msg)
		}
	}
	s.scrollToCursor()
	return s, cmd
}

func (s *screen) press(key tea.KeyPressMsg) tea.Cmd {
	s.notice = part{}
	switch {
	case key.String() == "ctrl+c":
		return s.leave(Stop)
	case key.String() == "ctrl+z":
		return tea.Suspend
	case len(s.rows) == 0 || s.exit == Sign:
		return nil
	case s.editor != nil:
		return s.pressInEditor(key)
	case s.question != nil:
		return s.pressInQuestion(key.String())
	case s.help:
		s.pressInHelp(key.String())
		return nil
	}
	if s.move(key.String()) {
		return nil
	}
	return s.act(key.String())
}

// act does what a key asks for, other than to move.
func (s *screen) act(key string) tea.Cmd {
	switch key {
	case "enter":
		s.open()
	case "+", "=":
		s.moreContext()
	case "z":
		s.fold()
	case "v":
		s.switchView()
	case "/":
		s.editSearch()
	case "c":
		s.editComment()
	case "x":
		s.editClearance()
	case "d", "delete":
		s.remove()
	case "u":
		s.restore()
	case "A":
		return s.ask(record.TokenAccept)
	case "R":
		s.editReason(record.TokenIterateDo)
	case "P":
		s.editReason(record.TokenIteratePlan)
	case "X":
		s.editReason(record.TokenDiscontinue)
	case "S":
		return s.ask("")
	case "a", "r":
		s.tell("A decision takes a capital: A accepts, and R sends back.")
	case "?":
		s.help, s.helpTop = true, 0
	case "s":
		if s.Turn != "" {
			return s.leave(Skip)
		}
	case "q":
		return s.leave(Stop)
	}
	return nil
}

func (s *screen) leave(exit Exit) tea.Cmd {
	s.exit = exit
	return tea.Quit
}

func (s *screen) tell(text string) { s.notice = part{text, toneWarn} }

// changed lays the page out after an edit, and tells of the edit's error if it had one.
func (s *screen) changed(err error) {
	if err != nil {
		s.notice = part{name(err.Error()), toneBad}
	}
	s.refresh()
}
