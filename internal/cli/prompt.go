package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"charm.land/huh/v2"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// canPrompt reports whether a person is there to answer. Without one, a
// command names the flag that it needs.
func (a *app) canPrompt() bool {
	in, ok := a.stdin.(*os.File)
	return ok && isTerminal(in) && isTerminal(a.stderr)
}

// ask shows fields on standard error, which leaves standard output to the reply.
func (a *app) ask(fields ...huh.Field) error {
	a.live.stop()
	err := huh.NewForm(huh.NewGroup(fields...)).WithTheme(huh.ThemeFunc(huh.ThemeBase16)).WithInput(a.stdin).WithOutput(a.stderr).Run()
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

func (a *app) askLine(question string) (answer string, err error) {
	err = a.ask(huh.NewInput().Title(render.Line(question)).Validate(required).Value(&answer))
	return answer, err
}

func (a *app) askSecret(question string) (answer string, err error) {
	err = a.ask(huh.NewInput().Title(render.Line(question)).EchoMode(huh.EchoModePassword).Validate(required).Value(&answer))
	return answer, err
}

// choose asks for one of options. The first is the one that Enter picks.
func choose[T comparable](a *app, question string, options ...huh.Option[T]) (T, error) {
	choice := options[0].Value
	err := a.ask(huh.NewSelect[T]().Title(render.Line(question)).Options(options...).Value(&choice))
	return choice, err
}

// tell prints to standard error at once, between questions.
func (a *app) tell(text func(*printer)) {
	p := a.printer(a.stderr)
	text(p)
	_ = p.flush() // The next question fails the same way.
}
