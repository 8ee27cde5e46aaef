package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

var signoffTokens = []struct {
	token      record.Token
	help, done string
}{
	{record.TokenAccept, "accept exactly this content", "Accepted"},
	{record.TokenIterateDo, "send it back for another attempt", "Sent back for another attempt"},
	{record.TokenIteratePlan, "send it back for a new brief", "Sent back for a new brief"},
	{record.TokenDiscontinue, "end the loop for good", "Discontinued"},
}

func signoffCommand(a *app) *cobra.Command {
	var (
		reason string
		chosen = make([]bool, len(signoffTokens))
	)
	cmd := &cobra.Command{
		Use:     "signoff [ID]",
		GroupID: groupCore,
		Short:   "Accept the change, or send it back",
		Long: `Decide, and sign the decision with your SSH key. With no flag, a terminal
walks you through the open findings first.

An accept holds for exactly this change and this brief. It survives a rebase
or a squash, and no edit. It is refused while a gate is red or a finding is open.`,
		Example: "  git pdca signoff\n  git pdca signoff --accept\n" +
			"  git pdca signoff --iterate-do --reason \"The empty name still crashes\"",
		RunE: a.run(func(ctx context.Context, args []string) error {
			var tokens []record.Token
			for i, t := range signoffTokens {
				if chosen[i] {
					tokens = append(tokens, t.token)
				}
			}
			if len(tokens) > 1 || len(tokens) == 0 && !a.prompt().available() {
				return fault.Usagef("pass one of --accept, --iterate-do, --iterate-plan and --discontinue")
			}
			l, err := a.loop(ctx, args)
			if err != nil {
				return err
			}
			person, err := a.person(l.Repo)
			if err != nil {
				return err
			}
			_, err = drive.Run(ctx, l, func(t *drive.Txn) error {
				if len(tokens) == 0 {
					return guide(ctx, a, t, person)
				}
				return signoff(ctx, a, t, person, tokens[0], reason)
			})
			return err
		}),
	}
	for i, t := range signoffTokens {
		cmd.Flags().BoolVar(&chosen[i], string(t.token), false, t.help)
	}
	cmd.Flags().StringVar(&reason, "reason", "", "`text` that says why; every decision but an accept needs it")
	return a.keyFlag(a.onLoop(cmd))
}

func signoff(
	ctx context.Context,
	a *app,
	t *drive.Txn,
	person *decide.Person,
	token record.Token,
	reason string,
) error {
	var done string
	for _, choice := range signoffTokens {
		if choice.token == token {
			done = choice.done
		}
	}
	return a.decideIn(
		ctx,
		t,
		person,
		done,
		func(v *load.View) (*record.Decision, error) { return decide.Signoff(v, token, reason) },
	)
}

// decide signs and commits a decision. The reply says done only after the commit.
func (a *app) decide(ctx context.Context, l *load.Loop, person *decide.Person, done string, draft decide.Draft) error {
	_, err := drive.Run(ctx, l, func(t *drive.Txn) error { return a.decideIn(ctx, t, person, done, draft) })
	return err
}

// decideIn is like decide, for a caller that has a transaction open.
func (a *app) decideIn(
	ctx context.Context,
	t *drive.Txn,
	person *decide.Person,
	done string,
	draft decide.Draft,
) error {
	ungated, err := t.View.Ungated()
	if err != nil {
		return err
	}
	d, err := decide.Make(ctx, t, person, draft)
	if d != nil && d.Kind == record.KindSignoff && ungated != "" {
		t.View.Notes = append(t.View.Notes, ungated)
	}
	switch {
	case fault.KindOf(err) == fault.Usage:
	case err != nil:
		a.replyLoop(t.View)
	case d == nil:
		a.replyLoop(t.View, dim("That is on record already."))
	case verdict.IsAuthorsOwn(t.View.Snapshot, d):
		a.replyLoop(t.View, warn("!"), plain(" Recorded, but it does not count: an author cannot sign for this."))
	default:
		a.replyLoop(t.View, good("✓"), plain(" "+done+", signed by "+d.By))
	}
	return err
}
