package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/handler/setup"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// openRepo opens the repository on first use.
func (a *app) openRepo(ctx context.Context) (_ *gitstate.Repo, err error) {
	if a.repo != nil {
		return a.repo, nil
	}
	if a.dir == "" {
		a.repo, err = gitstate.Open(ctx)
	} else {
		a.repo, err = gitstate.OpenDir(ctx, a.dir)
	}
	if err == nil {
		a.closers = append(a.closers, a.repo.Close)
	}
	return a.repo, err
}

// project opens the repository and reads its policy.
func (a *app) project(ctx context.Context) (*load.Project, error) { return a.projectFor(ctx, false) }

// projectFor is like project. For a rehearsal, the repository need not have been set up.
func (a *app) projectFor(ctx context.Context, rehearsal bool) (*load.Project, error) {
	repo, err := a.openRepo(ctx)
	if err != nil {
		return nil, err
	}
	if a.live == nil {
		a.live = newProgress(a.printer(a.stderr))
	}
	return load.Open(
		repo,
		load.Options{
			Base:      a.address.base,
			Rehearsal: rehearsal,
			Program:   a.program,
			Progress:  a.live.show,
			Connector: github.Connector{},
		},
	)
}

// loopFlags adds the flags that say which loop a command is about.
func (a *app) loopFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&a.address.loop, "loop", "", "the loop's `id` (default: this branch's loop)")
	_ = cmd.RegisterFlagCompletionFunc("loop", a.completeLoops) // The flag exists.
	return a.address.pullFlags(a.address.baseFlag(cmd))
}

// onLoop makes a command take an optional ID, and the flags of loopFlags.
func (a *app) onLoop(cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = cobra.MaximumNArgs(1), a.completeLoops
	return a.loopFlags(cmd)
}

// loop returns the loop that the command line names, or else the current branch's.
func (a *app) loop(ctx context.Context, args []string) (*load.Loop, error) {
	name, err := a.address.loopName(args)
	if err != nil {
		return nil, err
	}
	p, err := a.project(ctx)
	if err != nil {
		return nil, err
	}
	return hosted.Addressed(ctx, p, name, a.address.pull)
}

// view loads the records and the verdict of the loop that the command line names.
func (a *app) view(ctx context.Context, args []string) (*load.View, error) {
	l, err := a.loop(ctx, args)
	if err != nil {
		return nil, err
	}
	return l.Load(ctx)
}

// loopOrBranch is like loop, but it also accepts a current branch that has no loop.
func (a *app) loopOrBranch(ctx context.Context, args []string) (*load.Loop, error) {
	if a.address.named(args) {
		return a.loop(ctx, args)
	}
	p, err := a.project(ctx)
	if err != nil {
		return nil, err
	}
	return p.Current(ctx)
}

func (a *app) completeLoops(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []string
	// A shell has nowhere to show an error.
	if p, err := a.project(cmd.Context()); err == nil {
		names, _ = p.Names(cmd.Context())
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// keyFlag adds --key to a command that signs.
func (a *app) keyFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&a.key, "key", "", "sign with the SSH key in `file` (default: yours among the signers)")
	return cmd
}

// person returns whoever is at the keyboard, with the keys that may be theirs.
func (a *app) person(repo *gitstate.Repo) (*decide.Person, error) {
	ring, err := setup.OwnKeyring(repo)
	if err != nil {
		return nil, err
	}
	if a.key != "" {
		key, err := sign.ReadKey(a.key)
		if err != nil {
			return nil, err
		}
		ring.Keys, ring.Only = []sign.Key{key}, true
	}
	ring.Tell = func(request string) { fmt.Fprintln(a.stderr, request) }
	if a.prompt().available() {
		ring.Passphrase = func(file string) (string, error) { return a.prompt().askSecret("Passphrase for " + file) }
	}
	person := &decide.Person{Keyring: ring}
	a.closers = append(a.closers, person.Close)
	return person, nil
}

// readInput reads the file that a flag names, or standard input for "-", and
// stops one byte past limit, so that the caller can tell that it is too long.
func (a *app) readInput(name string, limit int) (data []byte, err error) {
	if name == "-" {
		data, err = io.ReadAll(io.LimitReader(a.stdin, int64(limit)+1))
	} else {
		data, err = load.ReadLimited(name, limit)
	}
	if err != nil {
		return nil, fault.Usagef("%w", err)
	}
	return data, nil
}
