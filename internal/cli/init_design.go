package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/act"
)

func designPart(_ *app, cmd *cobra.Command) func(context.Context, *initRun) error {
	design := cmd.Flags().Bool("design", false,
		"add specs/, docs/design/ and a gate that keeps the architecture document true")
	return func(_ context.Context, run *initRun) error {
		if !*design {
			return nil
		}
		run.say(
			good("✓"),
			plain(
				" Design documents in specs/ and docs/design/; "+
					"add your layer boundaries to the gate "+string(act.DocsGate),
			),
		)
		return act.Scaffold(run.Setup)
	}
}
