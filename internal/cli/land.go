package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/handler/land"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

type landResult struct {
	output.Result
	Landed []land.Landing  `json:"landed"`
	Left   []record.LoopID `json:"left"`
}

func landCommand(a *app) *cobra.Command {
	var opts land.Options
	cmd := &cobra.Command{
		Use:     "land [ID...]",
		GroupID: groupLoop,
		Short:   "Merge accepted loops, or all of a plan or a work item, from the bottom up",
		Long: `Put each loop on its target's tip, run its gates there, merge exactly that tree
and delete its branch. The loops that it needs land first, and its work item's
documents follow. On GitHub it goes through the pull request or the merge queue.

With no ID it lands this branch's loop, or else every loop that is accepted.
It stops at the first loop that cannot land and says why. A rerun goes on.`,
		Example:           "  git pdca land\n  git pdca land login --method squash",
		ValidArgsFunction: a.completeLoops,
		RunE: a.run(func(ctx context.Context, args []string) error {
			if !slices.Contains([]forge.MergeMethod{"", forge.Squash, forge.MergeCommit, forge.Rebase}, opts.Method) {
				return fault.Usagef("--method is squash, merge or rebase, not %q", opts.Method)
			}
			p, err := a.project(ctx)
			if err != nil {
				return err
			}
			result, err := land.Run(ctx, p, args, opts)
			data := &landResult{
				Landed: append([]land.Landing{}, result.Landed...),
				Left:   append([]record.LoopID{}, result.Left...),
			}
			if result.Stopped != nil {
				data.Loops = append(data.Loops, result.Stopped.Result())
			}
			for _, item := range result.Unfinished {
				data.Loops = append(data.Loops, item.Result())
			}
			a.reply(data, func(p *printer) {
				p.landed(result, err == nil)
				p.afterLanding(result, landAgain(result.Again, a.address.base, opts.Method))
			})
			return err
		}),
	}
	cmd.Flags().StringVar((*string)(&opts.Method), "method", "",
		"`squash`, merge or rebase (default: [driver] merge_method)")
	return a.address.baseFlag(cmd)
}

// landed prints how far a landing got.
func (p *printer) landed(r land.Result, ok bool) {
	var names, left []string
	for _, l := range r.Landed {
		if l.Loop.IsItem() {
			names = append(names, "the documents of "+l.Loop.Short())
		} else {
			names = append(names, l.Loop.Short())
		}
	}
	for _, id := range r.Left {
		left = append(left, id.Short())
	}
	switch {
	case len(names) > 0:
		p.line(good("✓"), plain(" Landed on "), bold(r.Landed[0].Target), plain(": "+phrase.List(names)+"."))
	case len(r.Deleted) > 0:
		p.line(good("✓"), plain(" Deleted "+phrase.List(r.Deleted)+", which had landed already."))
	case ok:
		p.line(plain("There is nothing to land."))
	}
	if r.Unknown != "" {
		p.line(warn("!"), plain(" It is not known whether "+r.Unknown.Short()+" landed: origin did not answer. "+
			"Running land again settles it."))
	}
	for _, branch := range r.Undeleted {
		p.line(warn("!"), plain(" Left to delete: the branch "+branch+"."))
	}
	if len(left) > 0 {
		p.line(warn("!"), plain(" Not landed: "+phrase.List(left)+"."))
	}
}

// landAgain returns the command that lands some names with the flags that were given.
func landAgain(names []string, base string, method forge.MergeMethod) string {
	words := append([]string{load.Program, "land"}, names...)
	if base != "" {
		words = append(words, "--base", phrase.ShellWord(base))
	}
	if method != "" {
		words = append(words, "--method", string(method))
	}
	return strings.Join(words, " ")
}

// afterLanding prints what comes next. The command again finishes a landing that was cut short.
func (p *printer) afterLanding(r land.Result, again string) {
	if len(r.Again) > 0 {
		p.step(output.Next{Actor: verdict.Driver, Command: p.asCalled(again)})
		return
	}
	if v := r.Stopped; v != nil && v.Err() != nil {
		p.step(v.Line().Next)
	}
	for _, item := range r.Unfinished {
		p.line(plain("Finish " + item.Loop.ID.Short() + ", and land it again."))
		p.step(item.Line().Next)
	}
}
