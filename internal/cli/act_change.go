package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/act"
	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

func actRecordCommand(a *app) *cobra.Command {
	var change string
	cmd := &cobra.Command{
		Use:     "record SIGNAL --change TEXT",
		Short:   "Record a change to the process against a signal",
		Long:    "Record what you changed because of a signal. From then on, act says whether it came back.",
		Example: "  git pdca act record gate-flake:e2e --change \"Wait for the port, not for two seconds\"",
		Args:    cobra.ExactArgs(1),
		RunE: onHistory(a, func(ctx context.Context, h *act.History, args []string) error {
			if err := decide.CheckReason(change); err != nil {
				return err
			}
			if err := h.RecordChange(ctx, record.SignalID(args[0]), change); err != nil {
				return err
			}
			a.reply(&output.Result{}, func(p *printer) { p.logged("Recorded against " + args[0]) })
			return nil
		}),
	}
	cmd.Flags().StringVar(&change, "change", "", "`text` that says what was changed")
	return cmd
}

func actReviewedCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "reviewed",
		Short: "Record a review that changed nothing",
		Args:  cobra.NoArgs,
		RunE: onHistory(a, func(ctx context.Context, h *act.History, _ []string) error {
			if err := h.RecordReview(ctx); err != nil {
				return err
			}
			a.reply(&output.Result{}, func(p *printer) { p.logged("Every landed loop is reviewed") })
			return nil
		}),
	}
}

type suggestResult struct {
	output.Result
	Proposals []roles.Proposal `json:"proposals"`
	Cost      *record.Totals   `json:"cost"`
}

func actSuggestCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "suggest",
		Short: "Ask the act role which changes the signals call for",
		Long:  "Ask the runner that is bound to [roles.act] for changes. Nothing is adopted until you record it.",
		Args:  cobra.NoArgs,
		RunE: onHistory(a, func(ctx context.Context, h *act.History, _ []string) error {
			proposals, cost, err := h.Suggest(ctx)
			a.reply(&suggestResult{Proposals: append([]roles.Proposal{}, proposals...), Cost: cost}, func(p *printer) {
				for _, s := range proposals {
					p.line(bold(s.Signal), dim("  "+s.Kind))
					p.block("  ", plain(s.Change))
					p.block("  ", dim(s.Rationale))
					adopt := "record " + phrase.ShellWord(s.Signal) + " --change WHAT"
					if s.Kind == "architecture" {
						adopt = "propose NAME --signal " + phrase.ShellWord(s.Signal)
					}
					p.line(plain("  To adopt it: "), command("git pdca act "+adopt))
					p.line()
				}
				if len(proposals) == 0 && err == nil {
					p.line(plain("The signals call for no change."))
				}
				if cost != nil {
					p.line(dim(cost.String()))
				}
			})
			return err
		}),
	}
}

type fileResult struct {
	output.Result
	File string `json:"file"`
}

func actProposeCommand(a *app) *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:     "propose NAME",
		Short:   "Begin a proposal to change the architecture",
		Long:    "Write docs/design/proposals/NAME.md into the checkout, for you to fill in.",
		Example: "  git pdca act propose one-http-client --signal finding:3fa9c1d2",
		Args:    cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			project, err := a.project(ctx)
			if err != nil {
				return err
			}
			file, err := act.Propose(ctx, project, args[0], record.SignalID(id))
			if err != nil {
				return err
			}
			a.reply(&fileResult{File: file}, func(p *printer) {
				p.line(good("✓"), plain(" Wrote "+file+". Fill it in, and have it read."))
				p.line(bold("Next:"), plain(" "), command("git pdca act accept "+phrase.ShellWord(args[0])))
			})
			return nil
		}),
	}
	cmd.Flags().StringVar(&id, "signal", "", "the `signal` that it answers")
	return cmd
}

func actAcceptCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "accept NAME",
		Short: "Accept a proposal, which produces an ADR",
		Long: `Mark docs/design/proposals/NAME.md accepted and write docs/design/adr/NAME.md.
If the proposal names a signal, the ADR is recorded as a change against it.`,
		Args: cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			project, err := a.project(ctx)
			if err != nil {
				return err
			}
			file, err := act.Accept(ctx, project, args[0])
			if err != nil {
				return err
			}
			a.reply(&fileResult{File: file}, func(p *printer) {
				p.line(
					good("✓"),
					plain(" The decision is in "+file+". Commit it with its proposal, like any other change."),
				)
			})
			return nil
		}),
	}
}
