package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/handler/revert"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
)

type revertResult struct {
	output.Result
	Dependents []record.LoopID `json:"dependents"`
}

func revertCommand(a *app) *cobra.Command {
	var reason string
	cmd := a.onLoop(&cobra.Command{
		Use:     "revert [ID]",
		GroupID: groupLoop,
		Short:   "Undo a merged loop through a new loop",
		Long: `Begin a loop, on a branch of its own, whose change undoes one that has landed,
and name the loops that depend on that one. The new loop needs its gates and a
sign-off like any other. The old loop's records stay.`,
		Example: `  git pdca revert fix-login --reason "It locks out admins"`,
		RunE: a.run(func(ctx context.Context, args []string) error {
			if err := decide.CheckReason(reason); err != nil {
				return err
			}
			l, err := a.loop(ctx, args)
			if err != nil {
				return err
			}
			v, dependents, err := revert.Begin(ctx, l, reason)
			if err != nil {
				return err
			}
			data := &revertResult{Dependents: dependents}
			data.Loops = []output.Loop{v.Result()}
			a.reply(data, func(p *printer) {
				p.line(good("✓"), plain(" The branch "), bold(v.Loop.Branch.Name), plain(" undoes "+l.ID.Short()+"."))
				for _, id := range dependents {
					p.line(warn("!"), plain(" "+id.Short()+" depends on it."))
				}
				p.line()
				p.loop(v)
			})
			return nil
		}),
	})
	cmd.Flags().StringVar(&reason, "reason", "", "why, for the new loop's brief")
	return cmd
}
