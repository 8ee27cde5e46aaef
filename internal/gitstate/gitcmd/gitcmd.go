// Package gitcmd runs the git binary in one directory and environment.
package gitcmd

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// Git is where git runs. Its errors name git's verb, and proc.ExitCode reads them.
type Git struct {
	// Dir is the working directory, or "" for ours.
	Dir string
	Env []string
	// CommonDir is the git directory that all checkouts share. Only Write and Exchange need it.
	CommonDir string
}

// WithEnv returns a Git that also has some variables, each as "NAME=value".
func (g Git) WithEnv(vars ...string) Git {
	g.Env = slices.Concat(g.Env, vars)
	return g
}

// Cmd describes a git command.
func (g Git) Cmd(args ...string) proc.Cmd {
	return proc.Cmd{Argv: append([]string{"git"}, args...), Dir: g.Dir, Env: g.Env}
}

// Run runs a command whose output is of no use.
func (g Git) Run(ctx context.Context, args ...string) error {
	_, err := g.Output(ctx, args...)
	return err
}

// Output returns what a command printed, even if it failed.
func (g Git) Output(ctx context.Context, args ...string) (string, error) {
	return run(ctx, g.Cmd(args...))
}

// Line returns the one line that a command prints.
func (g Git) Line(ctx context.Context, args ...string) (string, error) {
	out, err := g.Output(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// Lines returns the lines that a command prints, less empty ones.
func (g Git) Lines(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.Output(ctx, args...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == '\n' }), err
}

// Fields returns the fields that a command prints under -z, less empty ones.
func (g Git) Fields(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.Output(ctx, args...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}

// Feed is Output for a command that reads its standard input.
func (g Git) Feed(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := g.Cmd(args...)
	cmd.Stdin = strings.NewReader(stdin)
	return run(ctx, cmd)
}

// Write runs a command that takes a lock file. It finishes even if we are killed,
// so that no lock is left behind, and AwaitWrites waits for it.
func (g Git) Write(ctx context.Context, stdin []byte, args ...string) error {
	cmd := g.Cmd(args...)
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Shielded = true
	done := cmd.WorkIn(g.CommonDir)
	defer done()
	_, err := run(context.WithoutCancel(ctx), cmd)
	return err
}

// Exchange runs a fetch or a push, which ends by locking our copies of the remote's refs.
//
// On a terminal it may ask for a password, so it stays in our process group, and
// removes its locks on the terminal's signals. Elsewhere a job is ended by a kill,
// which it outlives as a Write does, and AwaitExchanges waits for it.
func (g Git) Exchange(ctx context.Context, args ...string) (string, error) {
	cmd := g.Cmd(args...)
	cmd.OwnGroup = !proc.HasTerminal()
	done := cmd.WorkIn(g.exchangeDir())
	defer done()
	return run(ctx, cmd)
}

// exchangeDir is not where Writes work, or a pre-push hook that writes would wait for its own push.
func (g Git) exchangeDir() string { return filepath.Join(g.CommonDir, "refs") }

// patience bounds the wait for a git that has outlived a kill.
const patience = 5 * time.Second

// AwaitWrites waits for the Writes of other processes.
func (g Git) AwaitWrites() { proc.AwaitWork(g.CommonDir, patience) }

// AwaitExchanges waits for the Exchanges of other processes.
func (g Git) AwaitExchanges() { proc.AwaitWork(g.exchangeDir(), patience) }

func run(ctx context.Context, cmd proc.Cmd) (string, error) {
	out, err := proc.Output(ctx, cmd)
	if err != nil {
		return string(out), fmt.Errorf("git %s: %w", verb(cmd.Argv[1:]), err)
	}
	return string(out), nil
}

// verb returns the first argument after the "-c KEY=VALUE" pairs.
func verb(args []string) string {
	for args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}
