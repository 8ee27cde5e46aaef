package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

type gatesResult struct {
	output.Result
	// Gates are the rows of this run, which a branch with no loop has too.
	Gates []output.Gate `json:"gates"`
}

func gatesCommand(a *app) *cobra.Command {
	var opts gating.Options
	cmd := &cobra.Command{
		Use:     "gates [GATE...]",
		GroupID: groupLoop,
		Short:   "Run the gates and record them",
		Long: `Run the gates on the branch's last commit, or only those named and the ones
that they need. The rows are committed if the branch has an open loop.

With no pdca.toml, it tries the gates that init would propose on a copy of your
files, uncommitted edits included, and changes no file, branch or setting.

A gate that has passed on this content is not run again. Exits 0 when no gating gate failed.`,
		ValidArgsFunction: a.completeGates,
		RunE: a.run(func(ctx context.Context, args []string) error {
			l, err := a.loopOrBranch(ctx, nil)
			trial := errors.Is(err, load.ErrNotSetUp) && !a.address.named(nil)
			if trial {
				l, err = a.trialLoop(ctx)
			}
			if err != nil {
				return err
			}
			names := make([]record.GateID, len(args))
			for i, arg := range args {
				names[i] = record.GateID(arg)
			}
			v, err := gating.Run(ctx, l, names, opts)
			if err != nil {
				return err
			}
			r, result := v.Result(), v.GatesVerdict()
			data := &gatesResult{
				Gates: slices.DeleteFunc(slices.Clone(r.Gates), func(g output.Gate) bool { return !v.RanGate(g.ID) }),
			}
			data.Reason = result.Reason()
			if r.ID != "" {
				data.Loops = []output.Loop{r}
			}
			a.keepResult = !trial
			a.reply(data, func(p *printer) {
				p.gates(v, data.Gates)
				if result.Status() == verdict.Pass && result.Reason() != "" {
					p.line(plain(sentence(result.Reason())))
				}
				if trial {
					p.afterTrial()
				}
			})
			return result.Err()
		}),
	}
	cmd.Flags().BoolVar(&opts.NoCache, "no-cache", false, "run gates that have passed on this content too")
	return a.loopFlags(cmd)
}

func (a *app) completeGates(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []string
	if p, err := a.project(cmd.Context()); err == nil {
		for _, id := range config.GateIDs(p.Config.Gates.Checks) {
			names = append(names, string(id))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
