package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
)

type signedResult struct {
	output.Result
	Decision *record.Decision `json:"decision"`
}

// decidingOrSigning is like deciding, and adds --sign-only, which prints the
// signed decision for the HTTP API and does not commit it.
func decidingOrSigning(
	a *app,
	cmd *cobra.Command,
	done string,
	draft func(*load.View, string) (*record.Decision, error),
) *cobra.Command {
	only := cmd.Flags().Bool("sign-only", false, "print the signed decision, for the API of serve, and record nothing")
	commit := deciding(a, cmd, done, draft).RunE
	sign := a.run(func(ctx context.Context, args []string) error {
		v, err := a.view(ctx, args)
		if err != nil {
			return err
		}
		d, err := draft(v, cmd.Flag("reason").Value.String())
		if err != nil {
			return err
		} else if d == nil {
			return fault.Heldf("that is on record already, so there is nothing to sign")
		}
		person, err := a.person(v.Loop.Repo)
		if err == nil {
			err = decide.Sign(v, person, d)
		}
		if err != nil {
			return err
		}
		text, err := record.Encode(d)
		a.reply(&signedResult{Decision: d}, func(p *printer) { p.markdown(string(text)) })
		return err
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *only {
			return sign(cmd, args)
		}
		return commit(cmd, args)
	}
	return cmd
}
