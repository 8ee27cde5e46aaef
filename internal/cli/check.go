package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/driver"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

type checkOptions struct{ all, recompute, rerun, offline bool }

func checkCommand(a *app) *cobra.Command {
	var opts checkOptions
	cmd := &cobra.Command{
		Use:     "check [ID]",
		GroupID: groupCore,
		Short:   "Give the merge verdict: has a person accepted exactly this?",
		Long: `Give the merge verdict. It reads commits, and changes no branch or file. If the
branch has a pull request, it asks GitHub for the decisions given there.

Exits 0 only if a listed person has accepted exactly the content that would be
merged, with its gates green and no finding open. A change with no loop of its
own does not pass unless pdca.toml exempts it.`,
		RunE: a.run(func(ctx context.Context, args []string) error { return a.check(ctx, args, opts) }),
	}
	cmd.Flags().BoolVar(&opts.all, "all", false, "check this branch, every open loop and every work item")
	cmd.Flags().BoolVar(&opts.recompute, "recompute", false, "ignore forces, and list the nodes that never passed")
	cmd.Flags().BoolVar(&opts.rerun, "rerun", false, "run the gates afresh too, as the Action does")
	cmd.Flags().BoolVar(&opts.offline, "offline", false, "do not ask GitHub, so only signed decisions count")
	return a.onLoop(cmd)
}

func (a *app) check(ctx context.Context, args []string, opts checkOptions) error {
	a.pull.Pushed = true
	loops, unreadable, err := a.loopsToCheck(ctx, args, opts.all)
	if err != nil {
		return err
	}
	var (
		views []*driver.View
		errs  = unreadable
	)
	judged, failures := driver.JudgeAll(loops, opts.rerun, func(l *driver.Loop) (v *driver.View, err error) {
		if !opts.offline {
			if l, err = l.AskGitHub(ctx); err != nil {
				return nil, err
			}
		}
		if opts.rerun {
			v, err = l.Rerun(ctx, driver.RunOptions{})
		} else {
			v, err = l.Check(ctx)
		}
		if err == nil && opts.recompute {
			v.Recompute()
		}
		return v, err
	})
	for i, err := range failures {
		if err == nil {
			views, err = append(views, judged[i]), driver.Err(judged[i].Verdict)
		}
		errs = append(errs, err)
	}
	if opts.all {
		a.replyViews(views)
	} else if len(views) > 0 {
		a.replyLoop(views[0])
	}
	return driver.Worst(errs...)
}

func (a *app) loopsToCheck(ctx context.Context, args []string, all bool) (loops []*driver.Loop, unreadable []error, err error) {
	if !all {
		l, err := a.loopOrBranch(ctx, args)
		return []*driver.Loop{l}, nil, err
	}
	if a.named(args) {
		return nil, nil, fault.Usagef("--all takes no loop id")
	}
	p, err := a.project(ctx)
	if err != nil {
		return nil, nil, err
	}
	return p.AllToCheck(ctx)
}

// replyViews makes several loops the reply, with the detail of those that do not pass.
func (a *app) replyViews(views []*driver.View) {
	data := &driver.Result{}
	for _, v := range views {
		if v.Snapshot.ID != "" {
			data.Loops = append(data.Loops, v.Result())
		}
	}
	a.reply(data, func(p *printer) {
		stopped := slices.DeleteFunc(slices.Clone(views), func(v *driver.View) bool { return v.Status == verdict.Pass })
		for _, v := range stopped {
			p.loop(v)
			p.line()
		}
		p.line(plain(verdict.Count(len(views), "loop")+" checked, "), bold(verdict.Count(len(stopped), "loop")), plain(" not passing."))
	})
}
