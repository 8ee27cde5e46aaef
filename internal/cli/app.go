// Package cli is the command line. A command parses its input, calls one use
// case and prints; it holds no policy.
package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/cli/go-gh/v2/pkg/jq"
	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// The exit codes are part of the public contract.
const (
	exitOK      = 0
	exitHeld    = 1
	exitUsage   = 2
	exitInfra   = 3
	exitWaiting = 8
)

// app is one run of one command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// dir is the checkout to open. Empty is the one that git would find.
	dir string
	// program is how the user calls us: "git pdca" or "gh pdca".
	program string

	// The flags of every command.
	json bool
	jq   string
	// address holds the flags of the commands on a loop.
	address loopAddress
	// key is --key, of the commands that sign.
	key string

	// started is set once cobra has accepted the command line.
	started bool
	// explained says that a program which we ran has told the user of the error.
	explained bool
	// leftReview says that a person left a review undecided. To do so with Ctrl-C is no failure.
	leftReview bool
	// keepResult makes the command's result go into run.json.
	keepResult bool
	data       result
	text       func(*printer)
	repo       *gitstate.Repo
	live       *progress
	closers    []func() error
}

// result is a command's JSON object: an output.Result, or a type that embeds one.
type result interface{ Conclude(error) }

// Main runs a command line and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, program: load.Program}
	// An older gh sets no variable, and only our file's name tells.
	if os.Getenv("GH_EXTENSION") != "" || strings.HasPrefix(filepath.Base(os.Args[0]), "gh-pdca") {
		a.program = "gh pdca"
	}
	return a.main(ctx, args)
}

func (a *app) main(ctx context.Context, args []string) int {
	root := a.root()
	if len(args) > 0 && args[0] == "--version" {
		args = append([]string{"version"}, args[1:]...)
	}
	root.SetArgs(append([]string{}, args...))
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		// The flags may not have been parsed.
		for _, arg := range args {
			a.json = a.json || arg == "--json"
		}
		err = usageError(err, cmd.CommandPath())
	}
	if err != nil && ctx.Err() != nil && !a.leftReview {
		err = errors.New("interrupted; finished steps are kept, so run the command again to go on")
	}
	if exitCode(err) == exitInfra && a.repo != nil && a.repo.DiskFull() {
		err = fmt.Errorf(
			"%w\nthere is no space left on the disk that holds %s; make room, and run the command again",
			err,
			a.repo.CommonDir,
		)
	}
	a.live.stop()
	// Cobra has answered --help and completions by itself.
	answeredByCobra := !a.started && err == nil
	if !answeredByCobra {
		err = a.report(err)
	}
	for _, closeOne := range a.closers {
		if closeErr := closeOne(); closeErr != nil && err == nil {
			err = closeErr
			a.printError(err)
		}
	}
	return exitCode(err)
}

func exitCode(err error) int {
	if err == nil {
		return exitOK
	}
	switch fault.KindOf(err) {
	case fault.Held:
		return exitHeld
	case fault.Usage:
		return exitUsage
	case fault.Waiting:
		return exitWaiting
	default:
		return exitInfra
	}
}

// run adapts a command's body to cobra.
func (a *app) run(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started = true
		return body(cmd.Context(), args)
	}
}

// reply sets what the command prints when it ends: data for programs, and text
// for people. The error that the body returns decides the outcome and the exit code.
func (a *app) reply(data result, text func(*printer)) { a.data, a.text = data, text }

// report prints the reply, and returns the error that the command ends with.
func (a *app) report(err error) error {
	if a.data == nil {
		a.data = &output.Result{}
	}
	a.data.Conclude(load.AsCalled(err, a.program))
	var failure error
	if a.keepResult && a.repo != nil && a.text != nil {
		failure = a.writeRunFile()
	}
	if a.json || a.jq != "" {
		failure = errors.Join(failure, a.printJSON())
	} else if a.text != nil {
		p := a.printer(a.stdout)
		a.text(p)
		failure = errors.Join(failure, p.flush())
	}
	_, isStop := errors.AsType[*verdict.Stop](err)
	explained := a.explained || isStop && a.text != nil // The text has said why the loop stops.
	if err != nil && !explained {
		a.printError(err)
	}
	if failure != nil {
		a.printError(failure)
		return failure
	}
	return err
}

func (a *app) printError(err error) {
	fmt.Fprintf(a.stderr, "%s: %s\n", a.program, render.Terminal(load.AsCalled(err, a.program).Error()))
}

func encodeJSON(w io.Writer, data result) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	if isTerminal(w) {
		enc.SetIndent("", "  ")
	}
	if err := enc.Encode(data); err != nil {
		return fmt.Errorf("write the JSON result: %w", err)
	}
	return nil
}

func (a *app) printJSON() error {
	if a.jq == "" {
		return encodeJSON(a.stdout, a.data)
	}
	var data, out bytes.Buffer
	if err := encodeJSON(&data, a.data); err != nil {
		return err
	}
	if err := jq.Evaluate(&data, &out, a.jq); err != nil {
		return fault.Usagef("--jq: %w", err)
	}
	text := out.String()
	if isTerminal(a.stdout) {
		text = render.Terminal(text)
	}
	if _, err := io.WriteString(a.stdout, text); err != nil {
		return fmt.Errorf("write the result of --jq: %w", err)
	}
	return nil
}

// writeRunFile saves the result in run.json, unless that already holds it.
func (a *app) writeRunFile() error {
	var data bytes.Buffer
	if err := encodeJSON(&data, a.data); err != nil {
		return err
	}
	file := filepath.Join(a.repo.StateDir(), "run.json")
	if last, err := os.ReadFile(file); err == nil && bytes.Equal(last, data.Bytes()) {
		return nil
	}
	return atomicfile.WritePrivate(file, data.Bytes())
}
