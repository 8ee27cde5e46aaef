package compare

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// ErrDiffers is git's exit code 1, which --exit-code and --quiet ask for, and which git has explained if need be.
var ErrDiffers = errors.New("git diff found differences")

// Git is a run of git diff as the user would start it: in their directory, with their environment and config.
type Git struct {
	// Tool runs git difftool instead.
	Tool bool
	// Plain turns off colours and external diff programs, unless Args ask for them.
	Plain bool
	// Args are the user's options and paths.
	Args []string
	// Dir is "" for our own.
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// WritesFile reports whether the arguments send the diff to a file.
func (g Git) WritesFile() bool {
	return slices.ContainsFunc(g.Args, func(arg string) bool {
		return arg == "--output" || strings.HasPrefix(arg, "--output=")
	})
}

// Show has git print a comparison.
func (g Git) Show(ctx context.Context, c *Comparison) error {
	cmd := proc.Cmd{
		Argv: g.argv(c), Dir: g.Dir, Stdin: g.Stdin,
		// A replacement would show other content than the one that is signed.
		Env: append(os.Environ(), "GIT_NO_REPLACE_OBJECTS=1"),
	}
	err := proc.Attach(ctx, cmd, g.Stdout, g.Stderr)
	exit, exited := errors.AsType[*proc.ExitError](err)
	switch {
	case err == nil:
		return nil
	case !exited:
		return fmt.Errorf("run git: %w", err)
	case exit.Code < 0:
		return errors.New("git diff was killed")
	case exit.Code < 128:
		return fault.Heldf("%w", ErrDiffers)
	}
	return fault.Usagef("git could not show the diff; check what follows --, and your diff settings")
}

func (g Git) argv(c *Comparison) []string {
	argv := []string{"git"}
	hidesName := func(f record.FileChange) bool { return diff.Text(diff.Visible(f.Path)) != f.Path }
	if slices.ContainsFunc(c.Change, hidesName) {
		argv = append(argv, "-c", "core.quotePath=true")
	}
	verb := "diff"
	if g.Tool {
		verb = "difftool"
	}
	argv = append(argv, verb, string(c.From), string(c.To))
	if g.Plain {
		argv = append(argv, "--no-color", "--no-ext-diff")
	}
	if c.asText && !g.Tool {
		argv = append(argv, "--text", "--no-ext-diff")
	}
	// Bare words are paths, even where the checkout has no such file, or has a branch of that name.
	if !slices.ContainsFunc(g.Args, func(arg string) bool { return strings.HasPrefix(arg, "-") }) {
		argv = append(argv, "--")
	}
	for _, file := range c.skipped {
		argv = append(argv, ":(top,literal,exclude)"+file)
	}
	return append(argv, g.Args...)
}
