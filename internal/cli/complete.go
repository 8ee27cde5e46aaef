package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

func completeCommand(a *app) *cobra.Command {
	var node, from, caller string
	cmd := &cobra.Command{
		Use:     "complete [ID]",
		GroupID: groupTools,
		Short:   "Hand in the work of a step, and get the next assignment",
		Long: `Say that a step which you or your agent did is done. Saying so decides nothing:
it checks the work, does what next does, and prints the next assignment.

--from hands in what is not a commit: a brief, a builder's notes or a review.
Exits 0 when the loop got past the step, and 1 when it did not.`,
		Example: "  git pdca complete\n  git pdca complete --node critic-review --from review.json",
		RunE: a.run(func(ctx context.Context, args []string) error {
			l, err := a.loop(ctx, args)
			if err != nil {
				return err
			}
			if caller != "" {
				l.Project.Caller = agent.ParseCredit(caller)
			}
			claim := next.Claim{Node: record.NodeID(node), AnswerName: from}
			if from != "" {
				if claim.Answer, err = a.readInput(from, roles.MaxAnswer); err != nil {
					return err
				}
			}
			v, err := next.Complete(ctx, l, claim, next.Options{})
			a.keepResult = true
			a.replyLoop(v)
			return err
		}),
	}
	cmd.Flags().
		StringVar(&node, "node", "", "the step, or `node`, that is done (default: the current one)")
	cmd.Flags().StringVar(&from, "from", "", "read the role's answer from `file` (- for standard input)")
	cmd.Flags().StringVar(&caller, "agent", "", "record the change as an agent's; name it with --agent=`AGENT:MODEL`")
	cmd.Flags().Lookup("agent").NoOptDefVal = string(agent.Unnamed)
	return a.onLoop(cmd)
}
