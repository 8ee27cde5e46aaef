package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
	"github.com/git-pdca/gh-pdca/internal/terminal"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

var signoffTokens = []record.Token{
	record.TokenAccept, record.TokenIterateDo, record.TokenIteratePlan, record.TokenDiscontinue,
}

func signoffCommand(a *app) *cobra.Command {
	var (
		noAgents bool
		flags    answerFlags
		queue    bool
		in       medium
		chosen   = make([]bool, len(signoffTokens))
	)
	cmd := &cobra.Command{
		Use:     "signoff [ID]",
		GroupID: groupCore,
		Short:   "Accept the change, or send it back",
		Long: `Decide, and sign the decision with your SSH key. With no decision among the
flags, a terminal shows the whole review: the brief, last time's comments, the
evidence, and the diff with the findings at their lines. Press ? there for the
keys. What you type is kept until it is signed.

On a branch with commits and no loop it begins one, as next does. Before a review
or an accept it runs the gates and reviews that are owed, if you made all of the
commits in this clone. It never has a builder write anything.

--web shows the same in a browser. The page holds no key: it hands your answer
to the terminal, which shows it, and signs it if you say yes.

An accept holds for exactly this change and this brief. It survives a rebase
or a squash, and no edit. It is refused while a gate is red or a finding is open.

Comments go to the next builder with their code, and are reason enough to send
a change back. PATH is relative to where you stand. Leave LINE empty to comment
on a whole file.`,
		Example: "  git pdca signoff\n  git pdca signoff --web --queue\n  git pdca signoff --accept\n" +
			"  git pdca signoff --iterate-do --reason \"The empty name still crashes\"\n" +
			"  git pdca signoff --iterate-do --comment \"greet.go:12:Trim the name first\"",
		RunE: a.run(func(ctx context.Context, args []string) error {
			var tokens []record.Token
			for i, t := range signoffTokens {
				if chosen[i] {
					tokens = append(tokens, t)
				}
			}
			if in.web && (len(tokens) > 0 || flags.given()) {
				return fault.Usagef("--web takes no decision among its flags: you make that in the browser")
			}
			if in.web && !a.prompt().available() {
				return fault.Usagef("--web needs a terminal, where you confirm what is signed; over SSH, use ssh -t")
			}
			if queue {
				if len(tokens) > 0 || flags.given() || a.address.named(args) {
					return fault.Usagef("--queue shows you each loop in turn, so it takes no loop and no decision")
				}
				return a.reviewQueue(ctx, in)
			}
			if len(tokens) > 1 || len(tokens) == 0 && (flags.given() || !a.prompt().available()) {
				return fault.Usagef("pass one of --accept, --iterate-do, --iterate-plan and --discontinue")
			}
			find := a.loopOrBegin
			if flags.cmd.Flags().Changed("content") {
				find = a.loop // A seal names a loop that exists.
			}
			l, err := find(ctx, args)
			if err != nil {
				return err
			}
			person, err := a.person(l.Repo)
			if err != nil {
				return err
			}
			if len(tokens) == 0 {
				return a.reviewOne(ctx, l, person, in, noAgents)
			}
			if err := person.RequireKey(l.Project); err != nil {
				return err
			}
			if tokens[0] != record.TokenAccept && len(flags.comments) == 0 {
				if err := a.prompt().askReason("What is your reason?", &flags.reason); err != nil {
					return err
				}
			}
			_, err = drive.Run(ctx, l, func(t *drive.Txn) error {
				if tokens[0] == record.TokenAccept {
					if err := next.BeforeSignoff(ctx, t, noAgents); err != nil {
						a.replyLoop(t.View)
						return err
					}
				}
				answer, err := flags.answer(t.View, tokens[0])
				if err != nil {
					return err
				}
				return a.answer(ctx, t, person, answer)
			})
			return err
		}),
	}
	for i, t := range signoffTokens {
		cmd.Flags().BoolVar(&chosen[i], string(t), false, strings.ToLower(terminal.Describe(t).Ask))
	}
	cmd.Flags().BoolVar(&queue, "queue", false, "review all that waits for you, prerequisites first")
	cmd.Flags().BoolVar(&in.linear, "plain", false, "print the review from top to bottom, as for a screen reader")
	cmd.Flags().BoolVar(&in.web, "web", false, "review in a browser, and confirm the decision here")
	cmd.Flags().BoolVar(&noAgents, "no-agents", false, "call no role's runner; a review that is owed can be waived")
	cmd.MarkFlagsMutuallyExclusive("plain", "web")
	flags.add(cmd)
	return a.keyFlag(a.onLoop(cmd))
}

// answer signs and commits a person's answer, and sets the reply.
func (a *app) answer(ctx context.Context, t *drive.Txn, person *decide.Person, answer sheet.Answer) error {
	done := terminal.Describe(answer.Token).Done
	return a.replyDecided(t, done, func() (*record.Decision, error) { return decide.Answer(ctx, t, person, answer) })
}

// decide signs and commits a decision. The reply says done only after the commit.
func (a *app) decide(ctx context.Context, l *load.Loop, person *decide.Person, done string, draft decide.Draft) error {
	_, err := drive.Run(ctx, l, func(t *drive.Txn) error {
		return a.replyDecided(t, done, func() (*record.Decision, error) { return decide.Make(ctx, t, person, draft) })
	})
	return err
}

// replyDecided makes a decision in an open transaction, and sets the reply to what came of it.
func (a *app) replyDecided(t *drive.Txn, done string, makeIt func() (*record.Decision, error)) error {
	ungated, err := t.View.Ungated()
	if err != nil {
		return err
	}
	d, err := makeIt()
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

// readyToReview loads a loop for a person to read, after taking the steps that are owed. It takes
// the lock only if there may be one, and makes no local branch for a loop that is only on origin.
func readyToReview(ctx context.Context, l *load.Loop, noAgents bool) (*load.View, error) {
	v, err := l.Load(ctx)
	if err != nil {
		return nil, err
	}
	mayOwe := l.CheckedOut() || v.Step().Action != ""
	if !mayOwe || l.Landed() || !l.Branch.IsLocal() {
		return v, nil
	}
	return drive.Run(ctx, l, func(t *drive.Txn) error { return next.BeforeSignoff(ctx, t, noAgents) })
}
