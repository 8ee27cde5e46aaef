package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/act"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/list"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func statusCommand(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "status [ID]",
		GroupID: groupCore,
		Short:   "Show where loops stand",
		Long: `Show where a loop stands. With no ID, show this branch's loop and list the
other open ones. The JSON lists landed loops too, after them.

It says what is running on this machine, what has failed, and what the runners
of each open plan or work item have cost.`,
		RunE: a.run(func(ctx context.Context, args []string) error {
			if !a.address.named(args) {
				return statusOverview(ctx, a, all)
			}
			v, err := a.view(ctx, args)
			if err == nil {
				v, err = v.AsMergeable(ctx)
			}
			if err != nil {
				return err
			}
			return statusOfLoop(ctx, a, v)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "list landed loops too")
	return a.onLoop(cmd)
}

// statusOfLoop replies with a loop. For a work item it adds those of its loops that are running or have failed,
// and what all of them have cost.
func statusOfLoop(ctx context.Context, a *app, v *load.View) error {
	r := resultWithActivity(v)
	a.replyLoopAs(v, r)
	if r.Item == nil {
		return nil
	}
	lines, err := list.All(ctx, v.Loop.Project)
	if err != nil {
		return err
	}
	lines = slices.DeleteFunc(lines, func(line output.Loop) bool {
		return line.ID != r.ID && !strings.HasPrefix(string(line.ID), string(r.ID)+"/")
	})
	spends, err := list.Spends(ctx, v.Loop.Project, lines)
	if err != nil {
		return err
	}
	a.reply(a.data, func(p *printer) {
		p.loopAs(v, r)
		for _, line := range lines {
			if line.ID != r.ID && (line.Running != nil || line.Failure != "") {
				p.line(bold(line.ID.Short()), plain("  "), whySpan(line))
			}
		}
		p.spends(spends)
	})
	return nil
}

func statusOverview(ctx context.Context, a *app, all bool) error {
	p, err := a.project(ctx)
	if err != nil {
		return err
	}
	var current *load.View
	l, err := p.Current(ctx)
	if err == nil && l.ID != "" {
		current, err = l.Load(ctx)
	}
	if err == nil && current != nil {
		current, err = current.AsMergeable(ctx)
	}
	// The listing says why a branch is held.
	if err != nil && fault.KindOf(err) != fault.Held {
		return err
	}
	others, err := list.All(ctx, p)
	if err != nil {
		return err
	}
	landings, err := p.Landings(ctx)
	if err != nil {
		return err
	}
	data := &overviewResult{Uncovered: landings.Uncovered()}
	if data.Spends, err = list.Spends(ctx, p, others); err != nil {
		return err
	}
	data.Unreviewed, err = act.Unreviewed(p, others)
	if current != nil {
		others = slices.DeleteFunc(others, func(r output.Loop) bool { return r.ID == l.ID })
		data.Loops = append(data.Loops, resultWithActivity(current))
	}
	data.Loops = append(data.Loops, others...)
	unbegun := l != nil && l.ID == "" && len(l.Commits) > 0
	a.reply(data, func(p *printer) {
		p.overview(current, unbegun, others, all)
		p.spends(data.Spends)
		p.uncovered(data.Uncovered)
		p.actDue(data.Unreviewed)
	})
	return err
}

type overviewResult struct {
	output.Result
	// Unreviewed is above 0 when an Act review is due.
	Unreviewed int `json:"act_unreviewed"`
	// Uncovered lists the target's commits that needed a loop and have none, newest first.
	Uncovered []record.ObjectID `json:"uncovered"`
	Spends    []output.Spend    `json:"spends"`
}

// overview lists loops. unbegun says that the checked-out branch has commits and no loop.
func (p *printer) overview(current *load.View, unbegun bool, others []output.Loop, all bool) {
	var open []output.Loop
	landed, forced, imported := 0, 0, 0
	for _, r := range others {
		// An imported loop with a next step is unfinished.
		if !r.Landed || all || r.Next.Command != "" {
			open = append(open, r)
			continue
		}
		if r.Imported {
			imported++
			continue
		}
		landed++
		if r.Forced {
			forced++
		}
	}
	switch {
	case current != nil:
		p.loopAs(current, resultWithActivity(current))
		if len(others) > 0 {
			p.line()
		}
	case unbegun:
		p.line(plain("This branch has commits and no loop. Begin one: "), command(p.begin()))
	case len(open) == 0:
		p.noLoops()
	}
	if len(open) > 0 {
		p.loops(open)
	}
	if landed > 0 {
		p.line(
			dim(fmt.Sprintf("%s landed, %d of them forced; --all lists them.", phrase.Count(landed, "loop"), forced)),
		)
	}
	if imported > 0 {
		p.line(dim(phrase.Count(imported, "finished loop") + " imported; --all lists them."))
	}
}

type showResult struct {
	output.Result
	Summary string `json:"summary"`
	// Commits has the commit that was asked about, if one was.
	Commits []output.Commit `json:"commits,omitempty"`
}

func showCommand(a *app) *cobra.Command {
	return a.onLoop(&cobra.Command{
		Use:     "show [ID|COMMIT]",
		GroupID: groupLoop,
		Short:   "Print a loop's summary",
		Long: `Print the summary that a person reads before deciding, rendered afresh from the records.

Given a commit, such as one that git blame names, print its standing and the
summary of the loop that landed it. A loop's name comes before a commit's.`,
		RunE: a.run(func(ctx context.Context, args []string) error {
			v, err := a.view(ctx, args)
			if fault.KindOf(err) == fault.Usage && len(args) == 1 {
				return showCommit(ctx, a, args[0], err)
			}
			if err != nil {
				return err
			}
			data := &showResult{Summary: string(v.SummaryForPrograms())}
			data.Loops = []output.Loop{v.Result()}
			a.reply(data, func(p *printer) { p.markdown(string(v.Summary())) })
			return nil
		}),
	})
}
