package cli

import (
	"strings"

	"charm.land/huh/v2"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// suggested spells a command as the reader should paste it.
func (p *printer) suggested(command string) string {
	if p.width > 0 {
		command = verdict.AtTerminal(command)
	}
	return p.asCalled(command)
}

// asCalled gives the program, in a text of our own, the name by which it was called.
func (p *printer) asCalled(text string) string {
	return strings.ReplaceAll(text, load.Program, p.program)
}

// byTerminal chooses between a command that needs a terminal and one that does not.
func (p *printer) byTerminal(with, without string) string {
	if p.width > 0 {
		return with
	}
	return without
}

// step prints what a person must do, and then the command to go on with.
func (p *printer) step(next output.Next) {
	if next.Actor != verdict.Driver {
		p.block("", plain(p.asCalled(next.Assignment)))
	}
	if next.Command != "" {
		p.line(bold("Next:"), plain(" "), command(next.Command))
	}
}

// onward prints what follows an accept.
func (p *printer) onward(v *load.View) {
	next, err := v.Onward()
	if err != nil {
		p.line(warn("!"), plain(" Cannot tell what comes next: "+err.Error()))
	} else if next != "" {
		p.line(bold("Next:"), plain(" "), command(next))
	}
}

// begin returns the one command that takes a branch's commits as far as they can go.
func (p *printer) begin() string { return p.byTerminal("git pdca signoff", "git pdca next") }

func (p *printer) noLoops() {
	p.line(plain("No open loops. Commit a change on a new branch, and run "), command(p.begin()))
}

// afterInit prints the way to a first sign-off. first is a command that must come before it, or "".
func (p *printer) afterInit(first string) {
	begin := p.begin()
	if first == "" {
		p.line(plain("Commit a change on a new branch, and have it checked."))
		p.line(bold("Next:"), plain(" "), command(begin))
		return
	}
	p.line(plain("When the set-up is in place, commit a change and run "), command(begin))
	p.line(bold("Next:"), plain(" "), command(first))
}

// askReason asks a person at a terminal for a reason that no flag gave.
func (p prompter) askReason(question string, reason *string) error {
	if *reason != "" || !p.available() {
		return nil
	}
	return p.ask(huh.NewInput().Title(question).Validate(required).Value(reason))
}
