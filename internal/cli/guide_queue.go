package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/orchestrate"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/terminal"
)

// round is what came of a walk through the queue. Its Loops are those on which something was signed.
type round struct {
	output.Result
	turns []*turn
}

// turn is one loop of the walk.
type turn struct {
	output.Loop
	// outcome is a word for the tally, and detail the rest of the loop's line.
	outcome span
	detail  string
	// remote and branch say what to push, if something was signed and there is anywhere to push it.
	remote, branch string
}

// The outcomes of a turn.
var (
	notShown = dim("not shown")
	skipped  = dim("skipped")
	refused  = bad("not signed")
	signedAs = map[record.Token]span{
		record.TokenAccept: good("accepted"), record.TokenDiscontinue: warn("discontinued"), "": good("cleared"),
		record.TokenIterateDo: warn("sent back"), record.TokenIteratePlan: warn("sent back"),
	}
)

// reviewQueue is signoff --queue.
func (a *app) reviewQueue(ctx context.Context, in medium) error {
	if !a.prompt().available() {
		return fault.Usagef("--queue needs a terminal; git pdca queue lists what waits, with a command for each")
	}
	p, err := a.project(ctx)
	if err != nil {
		return err
	}
	inbox, person, err := a.readInbox(ctx, p)
	if err != nil {
		return err
	}
	all := &round{}
	for _, line := range inbox.Loops {
		if slices.ContainsFunc(inbox.Queue, func(w output.Waiting) bool { return w.Loop == line.ID }) {
			all.turns = append(all.turns, &turn{Loop: line, outcome: notShown})
		}
	}
	if len(all.turns) > 0 && person.Name(p) == "" {
		// Unlock says what is missing, and it is better to hear that before reading anything.
		if err := person.Unlock(p); err != nil {
			return err
		}
	}
	g := a.guide(person, in)
	err = g.finish(ctx, g.walk(ctx, all))
	a.reply(all, func(p *printer) { p.tally(all, inbox) })
	return err
}

// walk reviews each loop in turn. A loop that cannot be signed stops no other.
func (g guide) walk(ctx context.Context, all *round) error {
	var unsigned []record.LoopID
	for i, t := range all.turns {
		exit, err := g.take(ctx, all, i)
		if err != nil {
			t.outcome, t.detail = refused, err.Error()+t.detail
			unsigned = append(unsigned, t.ID)
		}
		if exit == terminal.Stop && err != nil {
			return err
		}
		if exit == terminal.Stop {
			break
		}
	}
	if len(unsigned) > 0 {
		return fault.Heldf("nothing was decided on %s", phrase.List(record.ShortNames(unsigned)))
	}
	return nil
}

// take reviews one loop of the queue, and notes what came of it.
func (g guide) take(ctx context.Context, all *round, i int) (terminal.Exit, error) {
	t := all.turns[i]
	p, err := g.reopen(ctx)
	if err != nil {
		return terminal.Stop, err
	}
	l, err := p.Loop(ctx, string(t.ID))
	if err != nil {
		return terminal.Skip, err
	}
	v, err := l.Load(ctx)
	if err != nil {
		return terminal.Skip, err
	}
	place := fmt.Sprintf("%d of %d", i+1, len(all.turns))
	if g.browser != nil {
		return g.takeInBrowser(ctx, all, t, v, place)
	}
	answer, exit, err := g.show(ctx, v, place, all.warnings(t)...)
	t.outcome, t.detail = skipped, kept(answer)
	if err != nil {
		return terminal.Stop, err
	}
	if exit != terminal.Sign {
		return exit, nil
	}
	if err := g.person.Unlock(p); err != nil {
		return terminal.Stop, err
	}
	made, v, err := g.sign(ctx, t.ID, answer)
	if err != nil {
		return terminal.Skip, err
	}
	return terminal.Sign, all.noteSigned(ctx, t, answer.Token, made, v)
}

// noteSigned enters a signed answer in the tally.
func (all *round) noteSigned(
	ctx context.Context, t *turn, token record.Token, made *record.Decision, v *load.View,
) error {
	t.outcome, t.detail = signedAs[token], afterwards(v, made)
	all.Loops = append(all.Loops, v.Line())
	if made == nil {
		return nil
	}
	remote, err := pushRemote(ctx, v.Loop)
	t.remote, t.branch = remote, v.Loop.Branch.Name
	return err
}

// pushRemote returns the remote that a loop's branch is pushed to, or "" if the repository has none.
func pushRemote(ctx context.Context, l *load.Loop) (string, error) {
	remote, err := l.Repo.PushRemote(l.Branch.Name)
	if err != nil {
		return "", err
	}
	url, err := l.Repo.RemoteURL(ctx, remote)
	if url == "" {
		return "", err
	}
	return remote, nil
}

// afterwards says what a decision holds, and what the loop still waits for.
func afterwards(v *load.View, made *record.Decision) string {
	switch {
	case made == nil:
		return "that was on record already"
	case made.Token.Refuses() && len(made.Comments) > 0:
		return strings.TrimSuffix(phrase.Count(len(made.Comments), "comment")+"; "+made.Reason, "; ")
	case made.Token.Refuses():
		return made.Reason
	case v.Done():
		return ""
	}
	return v.Reason()
}

// warnings names a loop's prerequisites that had their turn, and were not accepted.
func (all *round) warnings(t *turn) []string {
	var notes []string
	for _, earlier := range all.turns {
		if slices.Contains(t.DependsOn, earlier.ID) && earlier.outcome != signedAs[record.TokenAccept] {
			notes = append(notes, "it needs "+earlier.ID.Short()+", which you have not accepted: "+earlier.outcome.text)
		}
	}
	return notes
}

func (p *printer) tally(all *round, inbox *orchestrate.Inbox) {
	if len(inbox.Queue) == 0 {
		p.nothingWaits(inbox)
		return
	}
	var outcomes, remotes []string
	counts, branches, width := map[string]int{}, map[string]string{}, 0
	for _, t := range all.turns {
		width = max(width, len(t.ID.Short()))
	}
	for _, t := range all.turns {
		p.line(bold(fmt.Sprintf("%-*s  ", width, t.ID.Short())), t.outcome, plain("  "+strings.TrimSpace(t.detail)))
		if counts[t.outcome.text]++; counts[t.outcome.text] == 1 {
			outcomes = append(outcomes, t.outcome.text)
		}
		if t.remote != "" {
			remotes = append(remotes, t.remote)
			branches[t.remote] += " " + phrase.ShellWord(t.branch)
		}
	}
	p.forOthers(inbox)
	for i, outcome := range outcomes {
		outcomes[i] = fmt.Sprintf("%d %s", counts[outcome], outcome)
	}
	if len(outcomes) > 0 {
		p.line()
		p.line(plain(strings.Join(outcomes, ", ") + "."))
	}
	slices.Sort(remotes)
	for _, remote := range slices.Compact(remotes) {
		p.line(plain("Share your decisions: "), command("git push "+phrase.ShellWord(remote)+branches[remote]))
	}
	if rest := len(inbox.Queue) - len(all.turns); rest > 0 {
		p.line(plain(phrase.Count(rest, "other thing")+" for you, with nothing to sign: "), command("git pdca queue"))
	}
}
