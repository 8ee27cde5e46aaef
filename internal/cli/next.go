package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/handler/start"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/runner"
)

func nextCommand(a *app) *cobra.Command {
	var rehearse, noAgents bool
	cmd := &cobra.Command{
		Use:     "next [ID]",
		GroupID: groupCore,
		Short:   "Do every step that needs nobody, then say what is next",
		Long: `Run the gates, call the roles that are bound to a runner and write the
summary, committing the records as it goes. It stops where a person is needed,
and prints the exact command to go on with.

On a branch with commits and no loop it begins one, named after the branch,
with a brief drafted from the commits. Unpushed commits on the default branch
move to a new branch first.

It judges commits, so commit your change first. An edit of brief.md is the one
thing that it commits for you. Running it again repeats nothing.

Exits 0 when the change is accepted, 8 when it waits for someone and 1 when it is held.`,
		Example: "  git pdca next\n  git pdca next --rehearse",
		RunE: a.run(func(ctx context.Context, args []string) error {
			if rehearse {
				return rehearseNext(ctx, a, args)
			}
			l, err := a.loopOrBegin(ctx, args)
			if err != nil {
				return err
			}
			if noAgents {
				return a.replyStop(next.RunWithoutAgents(ctx, l))
			}
			v, err := next.Run(ctx, l, next.Options{})
			if err == nil {
				v, err = v.AsMergeable(ctx)
			}
			return a.replyStop(v, err)
		}),
	}
	cmd.Flags().BoolVar(&rehearse, "rehearse", false,
		"try it on a scratch copy, with stubs for the roles, and keep nothing")
	cmd.Flags().BoolVar(&noAgents, "no-agents", false, "call no role's runner, and say what remains")
	cmd.MarkFlagsMutuallyExclusive("rehearse", "no-agents")
	return a.onLoop(cmd)
}

// loopOrBegin is like loop, but on a current branch that has commits and no loop it begins one.
func (a *app) loopOrBegin(ctx context.Context, args []string) (*load.Loop, error) {
	if a.address.named(args) {
		return a.loop(ctx, args)
	}
	p, err := a.project(ctx)
	if err != nil {
		return nil, err
	}
	return start.Here(ctx, p)
}

func rehearseNext(ctx context.Context, a *app, args []string) error {
	l, err := a.loopOrBranch(ctx, args)
	if err != nil {
		return err
	}
	return next.Rehearse(ctx, l.Project, func(scratch *load.Project) (err error) {
		var copied *load.Loop
		if l.ID == "" {
			copied, err = start.Here(ctx, scratch)
		} else {
			copied, err = scratch.Find(ctx, l.ID)
		}
		if err != nil {
			return err
		}
		v, err := next.Run(ctx, copied, next.Options{})
		a.replyLoop(v, dim("A rehearsal: stubs answered for the roles, and nothing is kept."))
		if err != nil {
			return err
		}
		return v.Err()
	})
}

// replyStop replies with where a driven loop stopped, and returns why.
func (a *app) replyStop(v *load.View, err error) error {
	a.keepResult = true
	if v != nil && errors.Is(err, runner.ErrNotInstalled) {
		// To run the same command again would only fail again.
		r := resultAlone(v)
		r.Next.Command = v.Snapshot.Command("next --no-agents")
		a.replyLoopAs(v, r)
		return err
	}
	a.replyLoop(v)
	if err != nil {
		return err
	}
	return v.Err()
}
