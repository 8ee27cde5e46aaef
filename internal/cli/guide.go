package cli

import (
	"context"
	"os"
	"slices"

	"golang.org/x/term"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/draft"
	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/handler/present"
	"github.com/git-pdca/gh-pdca/internal/handover"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
	"github.com/git-pdca/gh-pdca/internal/terminal"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// guide takes a person through the reviews of one run. It holds no lock while they read or
// type a passphrase: an answer names what was shown, and is refused if the loop has moved on.
type guide struct {
	*app
	person *decide.Person
	drafts draft.Store
	// linear asks for the plain version.
	linear bool
	// browser is nil if the reviews are shown in the terminal.
	browser *handover.Browser
}

// medium holds the flags that say where reviews are shown.
type medium struct{ linear, web bool }

func (a *app) guide(person *decide.Person, in medium) guide {
	g := guide{app: a, person: person, drafts: draft.In(a.repo.StateDir()), linear: in.linear || wantsPlain()}
	// A terminal that gives no size has no screen to fill.
	if out, ok := a.stderr.(*os.File); ok {
		width, _, _ := term.GetSize(int(out.Fd()))
		g.linear = g.linear || width == 0
	}
	if keys, ok := a.stdin.(*os.File); ok && in.web {
		g.browser = &handover.Browser{Terminal: handover.Terminal{In: keys, Out: a.stderr}}
	}
	return g
}

// reviewOne is signoff with no decision among its flags.
func (a *app) reviewOne(ctx context.Context, l *load.Loop, person *decide.Person, in medium, noAgents bool) error {
	v, err := readyToReview(ctx, l, noAgents)
	if err != nil {
		a.replyLoop(v)
		return err
	}
	mayWaive := noAgents && v.OwesReview()
	if v.Status() == verdict.Owed && !mayWaive || v.State() == record.Discontinued {
		a.replyLoop(v)
		return v.Err()
	}
	g := a.guide(person, in)
	if g.browser != nil {
		return g.finish(ctx, g.oneInBrowser(ctx, v))
	}
	answer, exit, err := g.show(ctx, v, "")
	if err != nil {
		g.tellKept(l.ID, answer)
		return err
	}
	if exit != terminal.Sign {
		a.leftReview = true
		a.replyLoop(v, plain("Nothing was signed."), plain(kept(answer)))
		return v.Err()
	}
	a.prompt().tell(func(p *printer) { p.typed(answer) })
	if err := person.Unlock(l.Project); err != nil {
		g.tellKept(l.ID, answer)
		return err
	}
	_, _, err = g.sign(ctx, l.ID, answer)
	if err != nil {
		g.tellKept(l.ID, answer)
	}
	return err
}

// show returns what the person made of a loop. turn is its place in a queue, and notes go above the evidence.
func (g guide) show(
	ctx context.Context,
	v *load.View,
	turn string,
	notes ...string,
) (sheet.Answer, terminal.Exit, error) {
	shown, err := g.sheet(ctx, v, notes)
	if err != nil {
		return sheet.Answer{}, terminal.Stop, err
	}
	begun, err := g.drafts.Resume(shown)
	if err != nil {
		return sheet.Answer{}, terminal.Stop, err
	}
	review := terminal.Review{
		Sheet: shown, Answer: begun, Turn: turn, DiffCommand: v.Snapshot.Program + " diff " + shown.Loop.Short(),
		Lines: func(f sheet.File) ([]diff.Line, error) { return allLines(v, shown, f.New) },
		Keep:  func(answer sheet.Answer) error { return g.drafts.Save(shown.Loop, answer) },
		In:    g.stdin, Out: g.stderr, Colour: g.printer(g.stderr).colour,
	}
	g.live.stop()
	if g.linear {
		return terminal.Plain(ctx, review)
	}
	return terminal.Screen(ctx, review)
}

// sheet returns a loop's sheet for this person, with notes before its own.
func (g guide) sheet(ctx context.Context, v *load.View, notes []string) (*sheet.Sheet, error) {
	signer := g.person.Name(v.Loop.Project)
	shown, err := present.Sheet(ctx, v, present.Options{Person: signer})
	if err != nil {
		return nil, err
	}
	if signer == "" {
		notes = append(notes, "none of your keys is among the signers, so you can read and comment, but not sign")
	} else if why := v.WhyNotNeeded(v.Snapshot, signer); why != "" {
		notes = append(notes, "your accept is not what it waits for: "+why)
	}
	shown.Notes = slices.Concat(notes, shown.Notes)
	return shown, nil
}

func allLines(v *load.View, shown *sheet.Sheet, blob record.ObjectID) ([]diff.Line, error) {
	var all []diff.Line
	for {
		lines, err := present.Lines(v, shown, blob, len(all)+1, len(all)+present.MaxRange)
		if err != nil {
			return nil, err
		}
		all = append(all, lines...)
		if len(lines) < present.MaxRange {
			return all, nil
		}
	}
}

// reopen opens the repository afresh. While a person reads, branches move, and another may be checked out.
func (g guide) reopen(ctx context.Context) (*load.Project, error) {
	g.repo = nil
	return g.project(ctx)
}

// refind finds a loop that was shown, as it stands now.
func (g guide) refind(ctx context.Context, id record.LoopID) (*load.Loop, error) {
	p, err := g.reopen(ctx)
	if err != nil {
		return nil, err
	}
	name := string(id)
	if g.address.byPull() {
		name = ""
	}
	return hosted.Addressed(ctx, p, name, g.address.pull)
}

// sign signs an answer, sets the reply, and forgets the part of the draft that is now on record.
// The decision is nil if all was on record already.
func (g guide) sign(ctx context.Context, id record.LoopID, answer sheet.Answer) (*record.Decision, *load.View, error) {
	l, err := g.refind(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	var made *record.Decision
	v, err := drive.Run(ctx, l, func(t *drive.Txn) error {
		return g.replyDecided(t, terminal.Describe(answer.Token).Done, func() (_ *record.Decision, err error) {
			made, err = decide.Answer(ctx, t, g.person, answer)
			return made, err
		})
	})
	if err != nil {
		return nil, v, err
	}
	if made != nil && answer.Token != "" {
		return made, v, g.drafts.Remove(id)
	}
	answer.Clears = nil
	return made, v, g.drafts.Save(id, answer)
}

// kept returns a sentence on what is kept of an answer that was not signed, after a space, or "".
func kept(answer sheet.Answer) string {
	if draft.IsEmpty(answer) {
		return ""
	}
	return " Kept for your next look: " + terminal.Typed(answer) + "."
}

func (g guide) tellKept(id record.LoopID, answer sheet.Answer) {
	if !draft.IsEmpty(answer) {
		g.prompt().tell(func(p *printer) {
			p.line(plain("What you typed is kept. Go on with "), command("git pdca signoff "+id.Short()))
		})
	}
}

// typed prints the words that are about to be signed, so that they stay in the scrollback.
func (p *printer) typed(answer sheet.Answer) {
	entry := func(label, text string) {
		p.line(dim(label))
		p.block("  ", plain(text))
	}
	for _, c := range answer.Clears {
		entry("Clears "+c.ID, c.Reason)
	}
	if answer.Token == "" {
		return
	}
	for _, c := range answer.Comments {
		entry(c.Where(), c.Text)
	}
	if answer.Reason != "" {
		entry("Reason", answer.Reason)
	}
}
