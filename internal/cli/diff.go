package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/compare"
	"github.com/git-pdca/gh-pdca/internal/handler/setup"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// diffOptions are the flags of diff.
type diffOptions struct {
	since, tool bool
	by          string
}

type diffResult struct {
	output.Result
	Diff output.Diff `json:"diff"`
}

func diffCommand(a *app) *cobra.Command {
	var opts diffOptions
	cmd := a.onLoop(&cobra.Command{
		Use:     "diff [ID] [-- GIT-DIFF-OPTIONS]",
		GroupID: groupLoop,
		Short:   "Show a change without its records, or what is new since you decided",
		Long: `Show the committed change alone: no records, and nothing of a loop below it. Git
prints it, so your pager, colours and diff settings apply, and so do the options
and paths after --. Of a work item it shows the documents.

--since shows only what differs from the content that you last accepted or sent
back, and nothing that the target did in between. After a clean rebase it is empty.

On a terminal, invisible characters are spelt out, like <U+202E>. A pipe or a
file gets the exact bytes.`,
		Example: `  git pdca diff
  git pdca diff fix-login --since
  git pdca diff -- --stat -w src
  git pdca diff --tool -- --dir-diff`,
	})
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if own, _ := splitAtDash(cmd, args); len(own) > 1 {
			return errors.New("diff takes one loop; put paths and git's options after --")
		}
		return nil
	}
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		own, gits := splitAtDash(cmd, args)
		return runDiff(ctx, a, opts, own, gits)
	})
	cmd.ValidArgsFunction = func(c *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
		// Cobra adds a "--" of its own before it asks, so only the real command line tells.
		if len(args) > 0 || slices.Contains(os.Args[:len(os.Args)-1], "--") {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return a.completeLoops(c, args, word)
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w (git's own options go after --)", err)
	})
	cmd.Flags().BoolVar(&opts.since, "since", false, "only what changed since your last decision")
	cmd.Flags().
		StringVar(&opts.by, "by", "", "only what changed since the last decision of this `signer` or GitHub login")
	cmd.Flags().BoolVar(&opts.tool, "tool", false, "open it with git difftool")
	return cmd
}

// splitAtDash parts our own arguments from those after "--".
func splitAtDash(cmd *cobra.Command, args []string) (own, rest []string) {
	if at := cmd.ArgsLenAtDash(); at >= 0 {
		return args[:at], args[at:]
	}
	return args, nil
}

func runDiff(ctx context.Context, a *app, opts diffOptions, args, gitArgs []string) error {
	asJSON := a.json || a.jq != ""
	if asJSON && opts.tool {
		return fault.Usagef("--tool opens a program, and --json prints one object; pass one of them")
	}
	l, err := a.loopOrBranch(ctx, args)
	if err != nil {
		return err
	}
	git := compare.Git{
		Tool: opts.tool, Plain: asJSON, Args: gitArgs, Dir: a.dir, Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr,
	}
	c, err := comparison(ctx, l, opts, git)
	if err != nil {
		return err
	}
	if asJSON {
		var patch strings.Builder
		git.Stdout = &patch
		err := git.Show(ctx, c)
		a.reply(&diffResult{Diff: c.Output(patch.String())}, nil)
		return err
	}
	// `git --paginate pdca diff` hands us a pipe, with a person at its end.
	forPerson := isTerminal(a.stdout) || os.Getenv("GIT_PAGER_IN_USE") != ""
	if forPerson && !git.WritesFile() {
		if err := c.Reveal(ctx, l.Repo); err != nil {
			return err
		}
	}
	err = git.Show(ctx, c)
	a.explained = errors.Is(err, compare.ErrDiffers)
	// These come last, so that they are in sight when the pager closes.
	p := a.printer(a.stderr)
	if isTerminal(a.stdout) {
		p.comparison(c, l)
	}
	for _, note := range c.Notes {
		p.line(warn("note: "), plain(diff.Text(diff.Visible(note))))
	}
	return errors.Join(err, p.flush())
}

func comparison(ctx context.Context, l *load.Loop, opts diffOptions, git compare.Git) (*compare.Comparison, error) {
	switch {
	case opts.by != "":
		return compare.Since(ctx, l, []string{opts.by})
	case !opts.since:
		return compare.Whole(ctx, l, git)
	}
	ring, err := setup.OwnKeyring(l.Repo)
	if err != nil {
		return nil, err
	}
	return compare.Since(ctx, l, compare.OwnNames(ctx, l.Project, ring))
}

// comparison says which decision a diff began at, or why it is empty.
func (p *printer) comparison(c *compare.Comparison, l *load.Loop) {
	if c.Since == nil {
		if len(c.Change) == 0 {
			p.line(dim("No change is committed on top of " + l.Onto.Label() + "."))
		}
		return
	}
	d, verb := c.Since.Decision, "sent it back"
	switch d.Token {
	case record.TokenAccept:
		verb = "accepted it"
	case record.TokenDiscontinue:
		verb = "discontinued it"
	default:
	}
	lead := "That is what changed since"
	if c.Since.Same {
		lead = "Nothing has changed since"
	}
	p.line(dim(fmt.Sprintf("%s %s %s on %s.", lead, d.By, verb, d.At.Local().Format(time.DateOnly))))
	p.block("  ", dim(d.Reason))
}
