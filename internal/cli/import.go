package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/importer"
	"github.com/git-pdca/gh-pdca/internal/handler/list"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

type importResult struct {
	output.Result
	Import *importer.Report `json:"import"`
}

func importCommand(a *app) *cobra.Command {
	var historyOnly bool
	cmd := &cobra.Command{
		Use:     "import DIR",
		GroupID: groupLearn,
		Short:   "Bring in the history, gates and roles of a pdca-harness instance",
		Long: `Commit the bundles of the pdca-harness instance in DIR on this branch, and add
its gates and role bindings to pdca.toml. DIR is only read, and importing it
again takes in only what has changed.

issue_12 becomes the loop issue-12. It keeps its state, its brief and its
summaries; being unsigned, it never gives a merge verdict.

Exits 1 if a bundle could not be read whole. The others are still imported.`,
		Example: "  git pdca import ../my-project-pdca\n  git pdca show issue-12\n" +
			"  git pdca start issue-13   # go on with an unfinished one",
		Args: cobra.ExactArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: a.run(func(ctx context.Context, args []string) error {
			p, err := a.project(ctx)
			if err != nil {
				return err
			}
			report, err := importer.Run(ctx, p, args[0], !historyOnly)
			if report == nil {
				return err
			}
			data := &importResult{Import: report}
			var listErr error
			data.Loops, listErr = list.Landed(ctx, p)
			data.Loops = slices.DeleteFunc(data.Loops, func(r output.Loop) bool { return !r.Imported })
			a.reply(data, func(out *printer) { out.imported(report, p.Head.Name) })
			return fault.Worst(err, listErr)
		}),
	}
	cmd.Flags().BoolVar(&historyOnly, "history-only", false, "leave pdca.toml as it is")
	return cmd
}

func (p *printer) imported(report *importer.Report, branch string) {
	actions, states := map[importer.Action]int{}, map[string]int{}
	for _, b := range report.Bundles {
		actions[b.Action]++
		if b.Action != importer.Refused {
			states[b.State.Words()]++
		}
		for _, problem := range b.Problems {
			p.line(bad("✗ "), bold(b.Bundle), plain(": "+problem))
		}
		for _, note := range b.Notes {
			p.line(warn("! "), bold(b.Bundle), plain(": "+p.asCalled(note)))
		}
	}
	if report.Commit == "" {
		p.line(plain("Nothing new in "), bold(report.Instance), plain("; nothing was committed."))
	} else {
		p.line(good("✓"), plain(" Imported "), bold(report.Instance),
			plain(" as commit "+report.Commit.Short()+" on "+branch))
	}
	if len(report.Bundles) > 0 {
		p.line(plain("  " + phrase.Count(len(report.Bundles), "bundle") + ": " + tally(actions)))
	}
	if report.Commit != "" && len(states) > 0 {
		p.line(plain("  " + tally(states)))
	}
	if len(report.Config.Added) > 0 {
		p.line(plain("  Added to " + record.FileConfig + ": " + strings.Join(report.Config.Added, ", ")))
	}
	for _, note := range report.Config.Review {
		p.line(warn("! "), plain(note))
	}
	if report.Commit == "" {
		return
	}
	if len(report.Config.Dropped) > 0 {
		p.line()
		p.line(bold("Keys that were not carried over: "), plain(strings.Join(report.Config.Dropped, ", ")))
	}
	if len(report.LeftBehind) > 0 {
		p.line()
		p.line(bold("Files that stay in the instance: "), plain(tally(report.LeftBehind)))
	}
	p.line()
	p.line(bold("Next:"), plain(" "), command("git pdca status --all"))
}

// tally lists the commonest things with their counts.
func tally[K ~string](counts map[K]int) string {
	const most = 12
	keys := slices.SortedFunc(
		maps.Keys(counts),
		func(a, b K) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) },
	)
	var parts []string
	for _, key := range keys[:min(len(keys), most)] {
		parts = append(parts, fmt.Sprintf("%d %s", counts[key], key))
	}
	if len(keys) > most {
		parts = append(parts, fmt.Sprintf("and %d more that --json lists", len(keys)-most))
	}
	return strings.Join(parts, ", ")
}
