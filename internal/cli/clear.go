package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

func clearCommand(a *app) *cobra.Command {
	var (
		all     bool
		reason  string
		content string
	)
	var cmd *cobra.Command
	cmd = &cobra.Command{
		Use:     "clear FINDING... --reason TEXT",
		GroupID: groupLoop,
		Short:   "Clear findings, or waive a red gate or a review",
		Long: `Clear findings by their ids, or waive a red gate by its id. The clearance is
signed, and holds for exactly this change and this brief.

review:ROLE waives the review of an agent that you cannot run. What that
reviewer found earlier stays open until it is cleared.

--all clears every open finding and waives nothing.`,
		Example: "  git pdca clear f-3fa9c1d2 --reason \"Checked by hand on staging\"\n" +
			"  git pdca clear lint --reason \"Fails on main too\"\n" +
			"  git pdca clear review:reviewer --reason \"I have no Codex, and read it myself\"",
		ValidArgsFunction: a.completeFindings,
		RunE: a.run(func(ctx context.Context, names []string) error {
			if all == (len(names) > 0) {
				return fault.Usagef("name the findings to clear, or pass --all")
			}
			l, err := a.loop(ctx, nil)
			if err != nil {
				return err
			}
			person, err := a.person(l.Repo)
			if err != nil {
				return err
			}
			if err := a.prompt().askReason("Why is it fine?", &reason); err != nil {
				return err
			}
			return a.decide(ctx, l, person, "Cleared", func(v *load.View) (*record.Decision, error) {
				// An empty seal, as from an unset variable, must not turn the guard off.
				if cmd.Flags().Changed("content") {
					if err := decide.RequireShown(v, record.Seal(strings.ToLower(content))); err != nil {
						return nil, err
					}
				}
				if all {
					return decide.ClearAll(v, reason), nil
				}
				return decide.Clear(v, names, reason)
			})
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "clear every open finding")
	cmd.Flags().StringVar(&reason, "reason", "", "`text` that says why it is fine")
	cmd.Flags().StringVar(&content, "content", "", "clear only if the loop is still what this `seal` names")
	return a.keyFlag(a.loopFlags(cmd))
}

func (a *app) completeFindings(
	cmd *cobra.Command,
	_ []string,
	_ string,
) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []string
	if l, err := a.loop(cmd.Context(), nil); err == nil {
		if v, err := l.Load(cmd.Context()); err == nil {
			for _, f := range v.Open() {
				names = append(names, string(f.ID))
			}
			for _, row := range verdict.Waivable(v.Snapshot) {
				names = append(names, string(row.ID))
			}
			for _, role := range verdict.OwedReviews(v.Snapshot) {
				names = append(names, role.ReviewName())
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
