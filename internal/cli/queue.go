package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/orchestrate"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

func queueCommand(a *app) *cobra.Command {
	return a.keyFlag(a.address.baseFlag(&cobra.Command{
		Use:     "queue",
		GroupID: groupMany,
		Short:   "List all that waits for you, prerequisites first",
		Long: `List the plans' open questions, then the loops that await sign-off, were
escalated or have failed, each with the command that goes on. A loop comes
after those that it needs, and otherwise the cheapest to read comes first.

A loop that your accept would not help is left out: one that you have accepted,
or that the policy leaves to others. signoff --queue reviews the rest in turn.`,
		Args: cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			p, err := a.project(ctx)
			if err != nil {
				return err
			}
			inbox, _, err := a.readInbox(ctx, p)
			if err != nil {
				return err
			}
			a.reply(inbox, func(p *printer) { p.inbox(inbox) })
			return nil
		}),
	}))
}

// readInbox returns what waits for the person who runs the command, and that person.
func (a *app) readInbox(ctx context.Context, p *load.Project) (*orchestrate.Inbox, *decide.Person, error) {
	person, err := a.person(p.Repo)
	if err != nil {
		return nil, nil, err
	}
	inbox, err := orchestrate.ReadInbox(ctx, p, person)
	return inbox, person, err
}

// inbox prints a row for each command to a pipe. A terminal gets no table, which would cut the commands short.
func (p *printer) inbox(inbox *orchestrate.Inbox) {
	if len(inbox.Queue) == 0 {
		p.nothingWaits(inbox)
		return
	}
	loops := make(map[record.LoopID]output.Loop, len(inbox.Loops))
	for _, r := range inbox.Loops {
		loops[r.ID] = r
	}
	for _, w := range inbox.Queue {
		name, what, why := bold(w.Loop.Short()), bad(string(w.Kind)), plain(render.Line(w.Why))
		switch w.Kind {
		case output.WaitSignoff:
			what = plain(phrase.Count(loops[w.Loop].OpenFindings, "finding"))
			why = plain(toSignOff(loops[w.Loop]))
		case output.WaitQuestion:
			what.tone = toneWarn
		}
		if p.width == 0 {
			for _, c := range w.Commands {
				p.line(name, plain("\t"), what, plain("\t"), plain(withoutCommand(why.text)), plain("\t"), command(c))
			}
			continue
		}
		p.line(name, plain("  "), what, plain("  "), why)
		if w.Kind == output.WaitFailed {
			p.line(plain("  "), command("git pdca log "+w.Loop.Short()))
		}
		for _, c := range w.Commands {
			p.line(plain("  "), command(c))
		}
	}
	if p.width > 0 {
		p.forOthers(inbox)
	}
}

func (p *printer) nothingWaits(inbox *orchestrate.Inbox) {
	if len(inbox.ForOthers) == 0 {
		p.line(plain("Nothing awaits a decision."))
	} else {
		p.line(plain("Nothing awaits your decision."))
		p.forOthers(inbox)
	}
	if inbox.Narrow {
		p.line(warn("!"), plain(" This clone fetches only some branches. To see what waits on the others: "),
			command(gitstate.HowToTrack("")))
	}
}

func (p *printer) forOthers(inbox *orchestrate.Inbox) {
	for _, w := range inbox.ForOthers {
		p.line(dim(w.Loop.Short() + "  waits for someone else: " + w.Why))
	}
}

// toSignOff says how much there is to read in a loop that awaits sign-off, or what must happen first.
func toSignOff(r output.Loop) string {
	switch {
	case r.Status == verdict.Held && r.OpenFindings == 0:
		return render.Line(r.Reason)
	case r.Graph == record.WorkItemLoop:
		return "a work item, at its " + r.Node.Words()
	case r.ChangedFiles == 0:
		return "nothing was changed"
	}
	return phrase.Count(r.ChangedFiles, "file")
}

// withoutCommand drops the advice at the end of a reason if it has a command of its own, since a row has one command.
func withoutCommand(reason string) string {
	if i := strings.LastIndex(reason, "; "); i >= 0 && strings.Contains(reason[i:], " pdca ") {
		return reason[:i]
	}
	return reason
}
