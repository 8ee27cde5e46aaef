package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

type revalidateResult struct {
	output.Result
	Gates []output.Comparison `json:"gates"`
}

func revalidateCommand(a *app) *cobra.Command {
	return a.onLoop(&cobra.Command{
		Use:     "revalidate [ID]",
		GroupID: groupLearn,
		Short:   "Run today's gates for a landed loop, and report regressions",
		Long: `Run today's gates and the loop's Acceptance command on the tip of its target, and
compare them with the results that it landed with. Nothing is recorded.
Exits 1 if a gating gate fails that did not then.`,
		Example: "  git pdca revalidate fix-login",
		RunE: a.run(func(ctx context.Context, args []string) error {
			l, err := a.loop(ctx, args)
			if err != nil {
				return err
			}
			v, compared, err := gating.Revalidate(ctx, l)
			if err != nil {
				return err
			}
			result := verdict.Regressions(gates.Results(v.Ran), v.Snapshot.Bundle.Gates)
			a.reply(&revalidateResult{output.Result{Loops: []output.Loop{v.Line()}}, compared}, func(p *printer) {
				p.line(bold(l.ID.Short()), dim(fmt.Sprintf("  on %s at %s", l.Target.Name, l.Target.Tip.ID.Short())))
				for _, c := range compared {
					then := "was " + string(c.Recorded)
					if c.Recorded == "" {
						then = "new since"
					}
					p.line(plain("  "), resultSpan(c.Result, c.Gating),
						plain(fmt.Sprintf(" %s  %s (%s)  ", c.ID, c.Result, then)), dim(c.Evidence))
					if c.Regression && c.Tail != c.Evidence+"\n" && c.Tail != c.Evidence {
						p.block("      ", dim(c.Tail))
					}
				}
				p.line(plain(sentence(result.Reason())))
			})
			return result.Err()
		}),
	})
}
