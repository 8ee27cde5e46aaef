package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/handler/publish"
	"github.com/git-pdca/gh-pdca/internal/handler/share"
	"github.com/git-pdca/gh-pdca/internal/output"
)

type publishResult struct {
	output.Result
	// PR is 0 while there is none.
	PR    int    `json:"pr"`
	URL   string `json:"url"`
	Draft bool   `json:"draft"`
}

func publishCommand(a *app) *cobra.Command {
	return a.onLoop(&cobra.Command{
		Use:     "publish [ID]",
		GroupID: groupLoop,
		Short:   "Push a loop and open its pull request",
		Long: `Run the gates that are owed or deferred, push the branch, and open a pull
request that is described by the brief. A red gate stops the push.

The pull request is a draft until the loop is accepted. Run this again after
more commits, or after the accept to mark it ready. It repeats nothing.`,
		Example: "  git pdca publish\n  git pdca signoff --accept && git pdca publish",
		RunE: a.run(func(ctx context.Context, args []string) error {
			l, err := a.loop(ctx, args)
			if err != nil {
				return err
			}
			done, err := publish.Run(ctx, l)
			if done.View == nil {
				return err
			}
			data := &publishResult{}
			data.Loops = []output.Loop{done.View.Result()}
			if done.PR != nil {
				data.PR, data.URL, data.Draft = done.PR.Number, done.PR.URL, done.PR.Draft
			}
			a.keepResult = true
			a.reply(data, func(p *printer) {
				if err == nil && done.PR != nil {
					verb := map[bool]string{true: "Opened", false: "Published to"}[done.Opened]
					kind := map[bool]string{true: "draft pull request", false: "pull request"}[data.Draft]
					p.line(good("✓"), plain(fmt.Sprintf(" %s %s %d: ", verb, kind, data.PR)), bold(data.URL))
					p.line()
				}
				p.loop(done.View)
			})
			return err
		}),
	})
}

func syncCommand(a *app) *cobra.Command {
	return a.onLoop(&cobra.Command{
		Use:     "sync [ID]",
		GroupID: groupLoop,
		Short:   "Tell other clones how this loop stands, and fetch their news",
		Long: `Note in the ledger how the loop stands, if there is one, then fetch what origin's
ledger has and push what it lacks. The ledger is the branch pdca/ledger. It holds
what CI saw, merges and closes, and plans' journals. It never grants a merge.`,
		Example: "  git pdca sync",
		RunE: a.run(func(ctx context.Context, args []string) error {
			l, err := a.loopOrBranch(ctx, args)
			if err != nil {
				return err
			}
			v, err := share.Sync(ctx, l)
			did := []span{good("✓"), plain(" The ledger is in step with origin.")}
			if v != nil {
				a.replyLoop(v, did...)
			} else if err == nil {
				a.reply(&output.Result{}, func(p *printer) { p.line(did...) })
			}
			return err
		}),
	})
}
