package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/handler/delegate"
	"github.com/git-pdca/gh-pdca/internal/handler/split"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
)

type sizeResult struct {
	output.Result
	Size policy.Size `json:"size"`
}

func bandSpan(band record.Band) span {
	switch band {
	case record.BandOK:
		return good(string(band))
	case record.BandWatch:
		return warn(string(band))
	default:
		return bad(string(band))
	}
}

func sizeCommand(a *app) *cobra.Command {
	return a.onLoop(&cobra.Command{
		Use:     "size [ID]",
		GroupID: groupMany,
		Short:   "Say whether a brief fits one loop",
		Long: `Put a brief in a band: ok, watch or oversized. If a sizer is bound, it is asked
once for each version of the brief, and can raise the band.`,
		Example: "  git pdca size\n  git pdca size fix-login --jq .size.band",
		RunE: a.run(func(ctx context.Context, args []string) error {
			l, err := a.loop(ctx, args)
			if err != nil {
				return err
			}
			v, size, err := delegate.Measure(ctx, l)
			if err != nil {
				return err
			}
			a.reply(&sizeResult{output.Result{Loops: []output.Loop{v.Result()}}, size}, func(p *printer) {
				p.line(bold(l.ID.Short()), plain("  "), bandSpan(size.Band), dim(fmt.Sprintf("  score %d", size.Score)))
				for _, reason := range size.Reasons {
					p.line(plain("  " + reason))
				}
				if size.Band == record.BandOversized && !l.Landed() {
					p.line(bold("Next:"), plain(" "), command(v.Snapshot.Command("split")))
				}
			})
			return nil
		}),
	})
}

type splitResult struct {
	output.Result
	*split.Outcome
	Accepted bool `json:"accepted"`
}

func splitCommand(a *app) *cobra.Command {
	var req split.Request
	cmd := &cobra.Command{
		Use:     "split [ID]",
		GroupID: groupMany,
		Short:   "Replace a loop by smaller ones",
		Long: `Show a proposal to split a loop, and with --accept carry it out: each child gets
a branch and a brief, the parent ends, and its dependents name the children.

A proposal is Markdown, with a heading and a brief for each child. Without
--from, the splitter drafts one, or you get a template to fill in.`,
		Example: "  git pdca split\n  git pdca split --accept --issues\n  git pdca split --from proposal.md --accept",
		RunE: a.run(func(ctx context.Context, args []string) error {
			l, err := a.loop(ctx, args)
			if err != nil {
				return err
			}
			if req.ProposalName != "" {
				if req.Proposal, err = a.readInput(req.ProposalName, record.MaxDocumentSize); err != nil {
					return err
				}
			}
			v, outcome, err := split.Run(ctx, l, req)
			if err != nil {
				return err
			}
			a.reply(
				&splitResult{
					output.Result{Loops: []output.Loop{v.Result()}},
					outcome,
					v.State() == record.Discontinued,
				},
				func(p *printer) { p.split(v, outcome, req) },
			)
			return nil
		}),
	}
	cmd.Flags().StringVar(&req.ProposalName, "from", "", "read the proposal from `file`, or - for standard input")
	cmd.Flags().BoolVar(&req.Accept, "accept", false, "carry the proposal out")
	cmd.Flags().BoolVar(&req.Issues, "issues", false, "file a sub-issue of the brief's ticket for each child")
	cmd.Flags().BoolVar(&req.Force, "force", false, "split work that is already as deep as [policy.sizing] max_splits")
	return a.onLoop(cmd)
}

func (p *printer) split(v *load.View, s *split.Outcome, req split.Request) {
	children := v.Snapshot.Bundle.Lineage.SplitInto()
	if len(children) > 0 {
		p.line(good("✓"), plain(" "), bold(v.Loop.ID.Short()), plain(" is "+v.Reason()))
	} else {
		p.line(plain("The proposal in "+relative(s.Proposal)+" would split "), bold(v.Loop.ID.Short()), plain(" into:"))
	}
	for _, c := range s.Children {
		after := ""
		if len(c.DependsOn) > 0 {
			after = "  after " + phrase.List(record.ShortNames(c.DependsOn))
		}
		p.line(plain("  "), bold(c.ID.Short()), plain("  "), bandSpan(c.Size.Band), dim(after+"  "+c.Ticket))
		p.block("      ", plain(c.Defect))
	}
	for _, id := range s.Repointed {
		if req.Accept {
			p.line(good("✓"), plain(" The brief of "+id.Short()+" now names the children."))
		} else {
			p.line(plain("The brief of " + id.Short() + " would name the children."))
		}
	}
	for _, id := range s.Stranded {
		p.line(
			warn("!"),
			plain(
				" "+id.Short()+" is not a local branch, or is built on the parent's commits; "+
					"name the children in its brief yourself.",
			),
		)
	}
	next := "split --accept"
	if req.ProposalName != "" {
		next += " --from " + phrase.ShellWord(req.ProposalName)
	}
	next = v.Snapshot.Command(next)
	if len(children) > 0 {
		next = "git switch " + children[0].Branch()
	}
	p.line(bold("Next:"), plain(" "), command(next))
}
