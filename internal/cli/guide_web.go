package cli

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/handover"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
	"github.com/git-pdca/gh-pdca/internal/terminal"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// browsed is what came of a review in the browser.
type browsed struct {
	answer sheet.Answer
	signed bool
	// made is as guide.sign returns it, and view is the loop as it was last read.
	made *record.Decision
	view *load.View
	// shown is the sheet on the page, until its answer is being signed.
	shown *sheet.Sheet
}

// inBrowser shows a loop until an answer is signed, or the person leaves it for later.
func (g guide) inBrowser(ctx context.Context, v *load.View, place string, notes []string) (browsed, error) {
	id, b := v.Loop.ID, browsed{view: v}
	review := handover.Review{View: v, Place: place}
	review.Present = func(ctx context.Context, v *load.View) (*sheet.Sheet, error) {
		shown, err := g.sheet(ctx, v, notes)
		b.view, b.shown = v, shown
		return shown, err
	}
	review.Reload = func(ctx context.Context) (*load.View, error) {
		l, err := g.refind(ctx, id)
		if err != nil {
			return nil, err
		}
		return l.Load(ctx)
	}
	review.Sign = func(ctx context.Context, answer sheet.Answer) (string, error) {
		if err := g.person.Unlock(b.view.Loop.Project); err != nil {
			return "", err
		}
		b.shown = nil // An interrupt from here on may leave part of the answer signed.
		made, after, err := g.sign(ctx, id, answer)
		if err != nil {
			return "", err
		}
		b.made, b.view = made, after
		return id.Short() + ": " + whatWasSigned(after, made), nil
	}
	var err error
	b.answer, b.signed, err = g.browser.Review(ctx, review)
	if errors.Is(err, context.Canceled) && b.shown != nil {
		// Ctrl-C is one way to leave it for later. The page has saved what was typed.
		b.answer, err = g.drafts.Resume(b.shown)
	}
	return b, err
}

func whatWasSigned(v *load.View, made *record.Decision) string {
	switch {
	case made == nil:
		return "That is on record already."
	case verdict.IsAuthorsOwn(v.Snapshot, made):
		return "Recorded, but it does not count: an author cannot sign for this."
	}
	said := terminal.Describe(made.Token).Done + ", signed by " + made.By + "."
	if made.Token == record.TokenAccept && !v.Done() {
		said += " There is more to do: " + v.Reason() + "."
	}
	return said
}

// oneInBrowser is reviewOne with --web.
func (g guide) oneInBrowser(ctx context.Context, v *load.View) error {
	b, err := g.inBrowser(ctx, v, "", nil)
	if err != nil {
		return err
	}
	if b.signed {
		return nil
	}
	g.leftReview = true
	g.replyLoop(b.view, plain("Nothing was signed."), plain(kept(b.answer)))
	return b.view.Err()
}

// takeInBrowser is the rest of take with --web.
func (g guide) takeInBrowser(
	ctx context.Context,
	all *round,
	t *turn,
	v *load.View,
	place string,
) (terminal.Exit, error) {
	b, err := g.inBrowser(ctx, v, place, all.warnings(t))
	t.outcome, t.detail = skipped, kept(b.answer)
	switch {
	case ctx.Err() != nil:
		return terminal.Stop, nil //nolint:nilerr // Ctrl-C is how one leaves the queue.
	case err != nil:
		return terminal.Stop, err
	case !b.signed:
		return terminal.Skip, nil
	}
	return terminal.Sign, all.noteSigned(ctx, t, b.answer.Token, b.made, b.view)
}

// finish closes the page, if there is one, and returns the error that the reviews ended with.
func (g guide) finish(ctx context.Context, err error) error {
	if g.browser == nil {
		return err
	}
	return errors.Join(err, g.browser.Close(ctx, err))
}
