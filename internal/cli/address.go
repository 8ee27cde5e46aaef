package cli

import (
	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/hosted"
)

// loopAddress holds the flags that say which loop a command is about.
type loopAddress struct {
	// base is --base, and loop is --loop.
	base, loop string
	// pull is --pr and --pr-repo.
	pull hosted.Address
}

// baseFlag adds --base.
func (at *loopAddress) baseFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&at.base, "base", "", "the `branch` that the change is for (default: the default branch)")
	return cmd
}

// pullFlags adds the flags that address a loop by its pull request.
func (at *loopAddress) pullFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Var((*number)(&at.pull.Number), "pr", "the loop of this pull request")
	cmd.Flags().StringVar(&at.pull.Repo, "pr-repo", "", "the `owner/repo` that --pr is in (default: origin)")
	return cmd
}

func (at *loopAddress) byPull() bool { return at.pull.Number != 0 || at.pull.Repo != "" }

// named reports whether the command line names a loop.
func (at *loopAddress) named(args []string) bool {
	return len(args) > 0 || at.loop != "" || at.byPull()
}

// loopName returns the id given as the argument or by --loop, or "" if there is neither.
func (at *loopAddress) loopName(args []string) (string, error) {
	if len(args) == 0 {
		return at.loop, nil
	}
	if at.loop != "" && at.loop != args[0] {
		return "", fault.Usagef("%q and --loop %q name different loops", args[0], at.loop)
	}
	return args[0], nil
}
