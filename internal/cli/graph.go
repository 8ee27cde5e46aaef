package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

func graphCommand(a *app) *cobra.Command {
	complete := completeCommand(a)
	complete.GroupID, complete.Hidden = "", true
	return parent(
		&cobra.Command{Use: "graph", GroupID: groupMany, Short: "See and steer a loop or a work item, step by step"},
		graphShowCommand(a), graphStatusCommand(a), graphAdvanceCommand(a), complete, graphSelectCommand(a),
		graphSkipCommand(a), graphReleaseCommand(a), graphForceCommand(a))
}

type graphResult struct {
	output.Result
	Graph   *verdict.Graph `json:"graph"`
	Mermaid string         `json:"mermaid"`
}

func graphShowCommand(a *app) *cobra.Command {
	var (
		format string
		item   bool
	)
	cmd := &cobra.Command{
		Use:   "show [ID]",
		Short: "Print the steps (nodes) of a loop, their checks and where each leads",
		Long: "Print the graph of a loop or a work item. With no loop in hand, print the PR loop's, " +
			"or with --item the work item's.",
		Example: "  git pdca graph show --item\n  git pdca graph show login --format mermaid",
		RunE: a.run(func(ctx context.Context, args []string) error {
			if formats := []string{"text", "json", "mermaid"}; !slices.Contains(formats, format) {
				return fault.Usagef("there is no format %q%s", format, suggest.Hint(format, formats))
			}
			// A graph can be shown anywhere, so only a loop that was named must be found.
			l, err := a.loopOrBranch(ctx, args)
			if err == nil {
				item, err = item || l.Subject == verdict.WorkItem, l.Project.WarnOfOwnGraphs()
			}
			if err != nil && (a.address.named(args) || fault.KindOf(err) == fault.Infra) {
				return err
			}
			g := verdict.GraphOf(record.PRLoop)
			if item {
				g = verdict.GraphOf(record.WorkItemLoop)
			}
			a.json = a.json || format == "json"
			a.reply(&graphResult{Graph: g, Mermaid: g.Mermaid()}, func(p *printer) {
				if format == "mermaid" {
					p.raw(g.Mermaid())
				} else {
					p.graph(g)
				}
			})
			return nil
		}),
	}
	cmd.Flags().StringVar(&format, "format", "text", "`text`, json or mermaid")
	cmd.Flags().BoolVar(&item, "item", false, "show the work item's graph")
	return a.onLoop(cmd)
}

func (p *printer) graph(g *verdict.Graph) {
	p.line(bold(string(g.Name)))
	for _, n := range g.Nodes {
		var about, edges []string
		for _, use := range n.Checks {
			about = append(about, string(use.Check))
		}
		for _, e := range g.Edges {
			if e.From == n.ID && e.On != "pass" {
				edges = append(edges, fmt.Sprintf("  %s → %s", e.On, e.To))
			}
		}
		kind := "required"
		switch {
		case len(n.Checks) == 0:
			kind = "end"
		case n.Optional:
			kind = "optional"
		case n.Skippable:
			kind = "skippable"
		}
		p.line(plain(fmt.Sprintf("  %-24s", n.ID)), dim(fmt.Sprintf("%-10s", kind)),
			plain(strings.TrimPrefix(n.Produces+": ", ": ")+strings.Join(about, ", ")), dim(strings.Join(edges, "")))
	}
	for _, name := range slices.Sorted(maps.Keys(g.SkipSets)) {
		p.line(bold(name), plain(" skips "+phrase.List(g.SkipSets[name])))
	}
}

type nodesResult struct {
	output.Result
	Nodes []verdict.NodeVerdict `json:"nodes"`
}

func graphStatusCommand(a *app) *cobra.Command {
	return a.onLoop(&cobra.Command{
		Use:     "status [ID]",
		Short:   "Show which steps have passed, and which is the current one",
		Example: "  git pdca graph status login\n  git pdca graph status --pr 7 --pr-repo acme/web",
		RunE: a.run(func(ctx context.Context, args []string) error {
			v, err := a.view(ctx, args)
			if err != nil {
				return err
			}
			data := &nodesResult{Nodes: v.Nodes()}
			data.Loops = []output.Loop{v.Result()}
			a.reply(data, func(p *printer) {
				p.nodes(data.Nodes, v.Node())
				p.line()
				p.loop(v)
			})
			return v.Loop.Project.WarnOfOwnGraphs()
		}),
	})
}

func (p *printer) nodes(nodes []verdict.NodeVerdict, at record.NodeID) {
	ahead := false
	for _, n := range nodes {
		mark, reason := good("✓"), n.Reason
		switch {
		case n.Node == at:
			mark, ahead = warn("→"), true
		case n.Skipped:
			mark = dim("-")
		case ahead:
			mark, reason = dim("·"), ""
		case n.Status != verdict.Pass:
			mark = bad("✗")
		}
		p.line(plain("  "), mark, plain(fmt.Sprintf(" %-24s", n.Node)), dim(reason))
	}
}

type advanceResult struct {
	output.Result
	Delivery *next.Delivery `json:"delivery,omitempty"`
}

func graphAdvanceCommand(a *app) *cobra.Command {
	var deliver bool
	cmd := &cobra.Command{
		Use:    "advance [ID]",
		Hidden: true,
		Short:  "Do what next does, and hand the assignment to an agent",
		Long: `Do what next does. With --deliver, an assignment for an agent is also handed to
the command in items.assign, once: for a scheduler or a hook, where nobody reads
the answer. A delivery that fails is recorded, and holds nothing.`,
		Example: "  git pdca graph advance login --deliver",
		RunE: a.run(func(ctx context.Context, args []string) error {
			l, err := a.loop(ctx, args)
			if err != nil {
				return err
			}
			if deliver && l.Project.Config.Items.Assign == "" {
				return fault.Usagef("--deliver needs a command; set assign under [items] in %s on %s",
					record.FileConfig, l.Project.Default.Name)
			}
			v, err := next.Run(ctx, l, next.Options{})
			if err != nil {
				return a.replyStop(v, err)
			}
			if !deliver {
				return a.replyStop(v, nil)
			}
			data := &advanceResult{}
			data.Delivery, err = next.Deliver(ctx, v, func(ctx context.Context, r output.Loop) error {
				return next.CommandChannel(ctx, l.Project, r)
			})
			err = a.replyStop(v, err)
			data.Loops, a.data = []output.Loop{v.Result()}, data
			return err
		}),
	}
	cmd.Flags().BoolVar(&deliver, "deliver", false, "hand an agent's assignment to the command in items.assign")
	return a.onLoop(cmd)
}
