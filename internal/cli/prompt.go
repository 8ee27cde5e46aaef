package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"charm.land/huh/v2"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// prompter asks the person at the terminal. It writes to standard error, which
// leaves standard output to the reply.
type prompter struct {
	stdin   io.Reader
	stderr  io.Writer
	printer *printer
	// live is cleared before each question. It may be nil.
	live *progress
}

func (a *app) prompt() prompter {
	return prompter{stdin: a.stdin, stderr: a.stderr, printer: a.printer(a.stderr), live: a.live}
}

// available reports whether a person is there to answer. Without one, a
// command names the flag that it needs.
func (p prompter) available() bool {
	in, ok := p.stdin.(*os.File)
	return ok && isTerminal(in) && isTerminal(p.stderr)
}

// wantsPlain reports whether the terminal cannot move its cursor, or a screen reader is reading it.
// ACCESSIBLE is the variable that programs built on Charm's libraries go by.
func wantsPlain() bool { return os.Getenv("TERM") == "dumb" || os.Getenv("ACCESSIBLE") != "" }

// ask shows fields as one form, and waits for the answers.
func (p prompter) ask(fields ...huh.Field) error {
	p.live.stop()
	theme := huh.ThemeBase16
	if wantsPlain() {
		theme = huh.ThemeBase
	}
	form := huh.NewForm(huh.NewGroup(fields...)).WithTheme(huh.ThemeFunc(theme))
	err := form.WithAccessible(wantsPlain()).WithInput(p.stdin).WithOutput(p.stderr).Run()
	if errors.Is(err, huh.ErrUserAborted) {
		return fault.Heldf("cancelled")
	} else if err != nil {
		return fmt.Errorf("ask on the terminal: %w", err)
	}
	return nil
}

func required(answer string) error {
	if strings.TrimSpace(answer) == "" {
		return errors.New("this needs an answer")
	}
	return nil
}

func (p prompter) askSecret(question string) (answer string, err error) {
	err = p.ask(
		huh.NewInput().Title(render.Line(question)).EchoMode(huh.EchoModePassword).Validate(required).Value(&answer),
	)
	return answer, err
}

// choose asks for one of options. The first is the one that Enter picks.
func choose[T comparable](p prompter, question string, options ...huh.Option[T]) (T, error) {
	choice := options[0].Value
	err := p.ask(huh.NewSelect[T]().Title(render.Line(question)).Options(options...).Value(&choice))
	return choice, err
}

// tell prints to standard error at once, between questions.
func (p prompter) tell(text func(*printer)) {
	text(p.printer)
	_ = p.printer.flush() // The next question fails the same way.
}
