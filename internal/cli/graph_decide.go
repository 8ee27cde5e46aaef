package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// deciding makes cmd sign what draft returns, on the loop that it names, with --reason and --key.
func deciding(
	a *app, cmd *cobra.Command, done string, draft func(v *load.View, reason string) (*record.Decision, error),
) *cobra.Command {
	reason := cmd.Flags().String("reason", "", "`text` that says why")
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		l, err := a.loop(ctx, args)
		if err != nil {
			return err
		}
		person, err := a.person(l.Repo)
		if err != nil {
			return err
		}
		// A choice of phases needs a reason only if it skips some.
		if cmd.Name() != "select" || cmd.Flags().Changed("skip") {
			if err := a.prompt().askReason("Why?", reason); err != nil {
				return err
			}
		}
		return a.decide(ctx, l, person, done, func(v *load.View) (*record.Decision, error) { return draft(v, *reason) })
	})
	return a.keyFlag(a.onLoop(cmd))
}

func graphSelectCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "select [ID]",
		Short: "Choose a work item's phases, and where its documents are discussed",
		Long: `Answer phase-selection, and sign the answer. It replaces any earlier answer and
its skips. The skip sets are spec-chain and review-chain; graph show lists their nodes.`,
		Example: "  git pdca graph select\n" +
			"  git pdca graph select --on ticket --skip test-planning --reason \"Only text changes\"",
	}
	skips := cmd.Flags().StringSlice("skip", nil, "`nodes` or skip sets to declare away")
	brainstorm := cmd.Flags().Bool("brainstorm", false, "begin with brainstorm.md")
	on := cmd.Flags().String("on", string(record.OnPullRequest), "`where` the documents are discussed: pr or ticket")
	return deciding(a, cmd, "Chosen", func(v *load.View, reason string) (*record.Decision, error) {
		choice := verdict.Selection{Surface: record.Surface(*on)}
		if choice.Surface != record.OnPullRequest && choice.Surface != record.OnTicket {
			return nil, fault.Usagef("--on cannot be %q%s", *on,
				suggest.Hint(choice.Surface, []record.Surface{record.OnPullRequest, record.OnTicket}))
		}
		if *brainstorm {
			choice.Optional = []record.NodeID{verdict.NodeBrainstorming}
		}
		return decide.Select(v, choice, *skips, reason)
	})
}

func graphSkipCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "skip [ID] --node NODE --reason TEXT",
		Short: "Skip steps of a work item, with a reason",
		Long: "Skip steps (nodes) of a work item, or a named set of them, and sign that.\n" +
			"A required step cannot be skipped, and every step of a PR loop is required.",
		Example: "  git pdca graph skip login --node evidence --reason \"The gates show it all\"",
	}
	nodes := cmd.Flags().StringSlice("node", nil, "`nodes` or skip sets")
	_ = cmd.MarkFlagRequired("node") // The flag exists.
	return decidingOrSigning(a, cmd, "Skipped",
		func(v *load.View, reason string) (*record.Decision, error) { return decide.Skip(v, *nodes, reason) })
}

func graphForceCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "force [ID] --to NODE --reason TEXT",
		Short: "Go on past a step that does not pass, on the record",
		Long: `Go on to a later step (node), and sign that. The work can then go on, but no
verdict changes: check fails until the steps that were passed over really pass.
Forcing back to the first of them undoes it.`,
		Example: "  git pdca graph force login --to implementation --reason \"The design review is on Monday\"",
	}
	to := cmd.Flags().String("to", "", "the `node` to move to")
	_ = cmd.MarkFlagRequired("to") // The flag exists.
	return decidingOrSigning(a, cmd, "Forced", func(v *load.View, reason string) (*record.Decision, error) {
		return decide.Force(v, record.NodeID(*to), reason)
	})
}

func graphReleaseCommand(a *app) *cobra.Command {
	var id record.LoopID
	cmd := deciding(a, &cobra.Command{
		Use:     "release LOOP --reason TEXT",
		Short:   "Stop a work item waiting for an abandoned PR loop",
		Example: "  git pdca graph release login/old-api --reason \"Replaced by login/api\"",
	}, "Released", func(v *load.View, reason string) (*record.Decision, error) {
		if v.Loop.Subject != verdict.WorkItem {
			return nil, fault.Usagef("there is no work item %s", id.Item().Short())
		}
		return decide.Release(v, id, reason)
	})
	// The decision is the work item's, so that is the loop to open.
	decide := cmd.RunE
	cmd.Args, cmd.RunE = cobra.ExactArgs(1), func(cmd *cobra.Command, args []string) error {
		typed, err := record.ParseTypedID(args[0])
		if err != nil {
			return fault.Usagef("%w", err)
		}
		id = typed.PRLoop()
		return decide(cmd, []string{string(id.Item())})
	}
	return cmd
}

// innerLoops prints a work item's PR loops.
func (p *printer) innerLoops(item *output.Item) {
	if item == nil {
		return
	}
	marks := map[record.LoopStanding]span{
		record.LoopOpen: warn("…"), record.LoopAccepted: good("✓"), record.LoopMerged: good("✓"),
		record.LoopForced: warn("!"), record.LoopAbandoned: bad("✗"), record.LoopReleased: dim("-"),
	}
	for _, l := range item.Loops {
		p.line(plain("  "), marks[l.Standing], plain(" "+l.ID.Short()+"  "+string(l.Standing)+"  "), dim(l.Reason))
	}
}
