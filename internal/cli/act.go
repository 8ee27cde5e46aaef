package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/act"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// onHistory runs a command's body on all that this clone knows of its loops.
func onHistory(a *app, body func(context.Context, *act.History, []string) error) func(*cobra.Command, []string) error {
	return a.run(func(ctx context.Context, args []string) error {
		p, err := a.project(ctx)
		if err != nil {
			return err
		}
		h, err := act.Load(ctx, p)
		if err != nil {
			return err
		}
		return body(ctx, h, args)
	})
}

type actResult struct {
	output.Result
	*act.Report
}

func actCommand(a *app) *cobra.Command {
	var (
		since string
		all   bool
	)
	cmd := &cobra.Command{
		Use:     "act",
		GroupID: groupLearn,
		Short:   "Learn from finished loops, and change the process",
		Long: `Show what keeps going wrong across landed, rejected and abandoned attempts, what
it costs, and whether the changes made against it worked. It writes nothing.`,
		Example: "  git pdca act\n  git pdca act show gate-fail:lint\n" +
			"  git pdca act record gate-fail:lint --change \"The builder runs the linter first\"",
		Args: cobra.NoArgs,
		RunE: onHistory(a, func(_ context.Context, h *act.History, _ []string) error {
			from, err := time.Parse(time.DateOnly, since)
			if since != "" && err != nil {
				return fault.Usagef("--since takes a date such as 2026-01-31, not %q", since)
			}
			report := h.Report(from)
			a.reply(&actResult{Report: report}, func(p *printer) { p.act(report, all) })
			return nil
		}),
	}
	cmd.Flags().StringVar(&since, "since", "", "count only loops that began on or after `date` (YYYY-MM-DD)")
	cmd.Flags().BoolVar(&all, "all", false, "print every signal and period, as the JSON does")
	cmd.AddCommand(actShowCommand(a), actRecordCommand(a), actReviewedCommand(a), actSuggestCommand(a),
		actProposeCommand(a), actAcceptCommand(a))
	return cmd
}

func percent(rate float64) string { return fmt.Sprintf("%.0f%%", 100*rate) }

func dollars(cost *float64) string {
	if cost == nil {
		return "unknown"
	}
	return fmt.Sprintf("$%.2f", *cost)
}

func (p *printer) act(r *act.Report, all bool) {
	signals, trend := r.Signals, r.Trend
	if !all {
		signals, trend = signals[:min(len(signals), 10)], trend[max(0, len(trend)-6):]
	}
	if t := r.Totals; t.Loops == 0 {
		p.line(plain("No loop has ended yet."))
	} else {
		p.line(
			bold(phrase.Count(t.Loops, "loop")+" ended:"),
			plain(fmt.Sprintf(" %d landed (%d forced), %d abandoned", t.Landed, t.Forced, t.Abandoned)),
		)
		cost := dollars(t.CostUSD)
		if t.Priced > 0 {
			cost += " over " + phrase.Count(t.Priced, "loop")
		}
		p.line(
			plain(fmt.Sprintf("First pass %s, %.1f rounds a loop, "+
				"cost %s", percent(t.FirstPassRate), t.MeanRounds, cost)),
		)
	}
	p.uncovered(r.Uncovered)
	var rows [][]span
	if len(trend) > 1 {
		for _, t := range trend {
			rows = append(rows, []span{
				plain(t.Start.Format(time.DateOnly)), plain(strconv.Itoa(t.Loops)), plain(percent(t.FirstPassRate)),
				plain(fmt.Sprintf("%.1f", t.MeanRounds)), plain(dollars(t.CostUSD)),
			})
		}
		p.line()
		p.table([]string{strings.ToUpper(string(r.Interval)), "LOOPS", "FIRST PASS", "ROUNDS", "COST"}, rows)
	}
	rows = nil
	if len(signals) > 0 {
		for _, s := range signals {
			rows = append(
				rows,
				[]span{
					bold(string(s.ID)),
					plain(phrase.Count(s.Loops, "loop")),
					plain(phrase.Count(s.Sightings, "time")),
					plain(withRateAndCause(s)),
				},
			)
		}
		p.line()
		p.table([]string{"SIGNAL", "IN", "SEEN", "WHAT"}, rows)
	}
	if more := len(r.Signals) - len(signals); more > 0 {
		p.line(dim(fmt.Sprintf("%d more; --all lists them.", more)))
	}
	p.candidates(r.Candidates, all)
	p.effects(r.Changes)
	for _, problem := range r.Unreadable {
		p.line(warn("!"), plain(" Left out: "+problem))
	}
	p.line()
	if len(signals) == 0 {
		p.line(plain("Nothing recurs. To say that you have looked: "), command("git pdca act reviewed"))
	} else {
		change := "git pdca act record " + phrase.ShellWord(string(signals[0].ID)) + " --change WHAT"
		p.line(plain("If you change something, record it: "), command(change))
		p.line(plain("If not, say that you have looked: "), command("git pdca act reviewed"))
	}
}

func (p *printer) effects(effects []act.Effect) {
	for i, e := range effects {
		if i == 0 {
			p.line()
			p.line(bold("Changes to the process"))
		}
		result := dim("too early to tell")
		switch e.Result {
		case act.CameBack:
			result = bad(fmt.Sprintf("came back in %d of %s", e.Since.Seen, phrase.Count(e.Since.Loops, "loop")))
		case act.NotSeen:
			result = good("not seen in " + phrase.Count(e.Since.Loops, "loop") + " since")
		default:
		}
		p.line(plain("  "+e.At.Format(time.DateOnly)+"  "), bold(string(e.Signal)), plain("  "), result,
			dim(fmt.Sprintf(" (before: %d of %d)", e.Before.Seen, e.Before.Loops)))
		p.block("      ", plain(e.Change))
	}
}

type signalResult struct {
	output.Result
	Signal *act.Signal `json:"signal"`
}

func actShowCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "show SIGNAL",
		Short: "List each time that a recurring problem (a signal) was seen",
		Args:  cobra.ExactArgs(1),
		RunE: onHistory(a, func(_ context.Context, h *act.History, args []string) error {
			s, err := h.Signal(record.SignalID(args[0]))
			if err != nil {
				return err
			}
			a.reply(&signalResult{Signal: s}, func(p *printer) {
				p.line(bold(string(s.ID)), plain("  "+withRateAndCause(*s)))
				for _, seen := range act.Tally(s.Latest) {
					text := seen.Text
					if seen.Times > 1 {
						text += " (" + phrase.Count(seen.Times, "time") + ")"
					}
					p.line(plain("  "), bold(seen.Loop.Short()), plain("  "+text+"  "), dim(seen.Evidence))
				}
			})
			return nil
		}),
	}
}

type triageResult struct {
	output.Result
	Comments []record.OutsideComment `json:"comments"`
}

func triageCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "triage PR",
		GroupID: groupLearn,
		Short:   "Learn from a pull request's review comments",
		Long: `Read what others said on a pull request, sort it into bug, test-gap, convention,
other and noise, and add it to the Act log. A rerun takes only new comments.`,
		Example: "  git pdca triage 128",
		Args:    cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			number, err := parsePullNumber(args[0])
			if err != nil {
				return err
			}
			project, err := a.project(ctx)
			if err != nil {
				return err
			}
			comments, err := act.Triage(ctx, project, number)
			if err != nil {
				return err
			}
			a.reply(&triageResult{Comments: comments}, func(p *printer) {
				if len(comments) == 0 {
					p.line(plain(fmt.Sprintf("Pull request %d has no new comment from outside.", number)))
					return
				}
				rows := make([][]span, len(comments))
				for i, c := range comments {
					rows[i] = []span{bold(string(c.Class)), plain(c.By), plain(c.Text)}
				}
				p.table([]string{"CLASS", "BY", "COMMENT"}, rows)
				p.logged("Took in " + phrase.Count(len(comments), "comment"))
			})
			return nil
		}),
	}
}

func parsePullNumber(arg string) (int, error) {
	if number, err := strconv.Atoi(strings.TrimPrefix(arg, "#")); err == nil && number > 0 {
		return number, nil
	}
	return 0, fault.Usagef("%q is not the number of a pull request", arg)
}

func (p *printer) logged(what string) {
	p.line(good("✓"), plain(" "+what+". To share the Act log: "), command("git pdca sync"))
}

func (p *printer) actDue(unreviewed int) {
	if unreviewed > 0 {
		p.line(
			dim("An Act review is due: "+phrase.Count(unreviewed, "loop")+" landed since the last. "),
			command("git pdca act"),
		)
	}
}
