package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/setup"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
)

// diagnose examines each part of the set-up, in the order that doctor shows them.
func diagnose(ctx context.Context, a *app, p *load.Project) []setup.Diagnosis {
	return slices.Concat(
		setup.Diagnose(ctx, p),
		[]setup.Diagnosis{setup.DiagnosePool(p)},
		diagnoseHooks(ctx, a),
		setup.DiagnoseGitHub(ctx, p),
		setup.DiagnoseRoles(p),
	)
}

type doctorResult struct {
	output.Result
	Checks []setup.Diagnosis `json:"checks"`
}

func doctorCommand(a *app) *cobra.Command {
	var emptyPool bool
	cmd := &cobra.Command{
		Use:     "doctor",
		GroupID: groupSetup,
		Short:   "Examine the set-up, and say how to mend it",
		Long: "Examine git, the policy, your key, the gates, the pool of workspaces and the [[doctor.checks]]. " +
			"Exits 1 if something would stop a loop.",
		Args: cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			p, err := a.project(ctx)
			if err != nil {
				return err
			}
			if emptyPool {
				if err := setup.EmptyPool(ctx, p); err != nil {
					return err
				}
			}
			data := &doctorResult{Checks: diagnose(ctx, a, p)}
			marks := map[setup.Health]span{setup.Healthy: good("✓"), setup.Weak: warn("!"), setup.Broken: bad("✗")}
			a.reply(data, func(p *printer) {
				for _, d := range data.Checks {
					p.line(marks[d.Health], plain(" "), bold(d.Name), plain(": "+p.asCalled(d.Detail)))
					p.block("    ", command(d.Fix))
				}
			})
			broken := 0
			for _, d := range data.Checks {
				if d.Health == setup.Broken {
					broken++
				}
			}
			if broken > 0 {
				return fault.Heldf("%s to mend", phrase.Count(broken, "problem"))
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&emptyPool, "empty-pool", false, "first remove the workspaces that are not in use")
	return cmd
}
