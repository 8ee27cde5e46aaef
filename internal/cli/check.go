package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/check"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

func checkCommand(a *app) *cobra.Command {
	var (
		opts check.Options
		all  bool
	)
	cmd := &cobra.Command{
		Use:     "check [ID]",
		GroupID: groupCore,
		Short:   "Say whether it may merge: has a person accepted exactly this?",
		Long: `Give the merge verdict. It reads commits, and changes no branch or file. If the
branch has a pull request, it asks GitHub for the decisions given there.

Exits 0 only if a listed person has accepted exactly the content that would be
merged, with its gates green and no finding open. A change with no loop of its
own does not pass unless pdca.toml exempts it.`,
		RunE: a.run(func(ctx context.Context, args []string) error {
			if all {
				return checkAll(ctx, a, args, opts)
			}
			return checkOne(ctx, a, args, opts)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "check this branch, every open loop and every work item")
	cmd.Flags().BoolVar(&opts.Recompute, "recompute", false, "ignore forces, and list the nodes that never passed")
	cmd.Flags().BoolVar(&opts.Rerun, "rerun", false, "run the gates afresh, on the merge with the target")
	cmd.Flags().BoolVar(&opts.Offline, "offline", false, "do not ask GitHub, so only signed decisions count")
	return a.onLoop(cmd)
}

func checkOne(ctx context.Context, a *app, args []string, opts check.Options) error {
	a.address.pull.Pushed = true
	l, err := a.loopOrBranch(ctx, args)
	if err != nil {
		return err
	}
	v, err := check.One(ctx, l, opts)
	if err != nil {
		return err
	}
	a.replyLoop(v)
	return v.Err()
}

func checkAll(ctx context.Context, a *app, args []string, opts check.Options) error {
	if a.address.named(args) {
		return fault.Usagef("--all takes no loop id")
	}
	p, err := a.project(ctx)
	if err != nil {
		return err
	}
	views, errs, err := check.All(ctx, p, opts)
	if err != nil {
		return err
	}
	for _, v := range views {
		errs = append(errs, v.Err())
	}
	replyViews(a, views)
	return fault.Worst(errs...)
}

// replyViews makes several loops the reply, with the detail of those that do not pass.
func replyViews(a *app, views []*load.View) {
	data := &output.Result{}
	for _, v := range views {
		if v.Snapshot.ID != "" {
			data.Loops = append(data.Loops, v.Result())
		}
	}
	a.reply(data, func(p *printer) {
		stopped := slices.DeleteFunc(slices.Clone(views), func(v *load.View) bool { return v.Status() == verdict.Pass })
		for _, v := range stopped {
			p.loop(v)
			p.line()
		}
		p.line(plain(phrase.Count(len(views), "loop")+" checked, "), bold(phrase.Count(len(stopped), "loop")),
			plain(" not passing."))
	})
}
