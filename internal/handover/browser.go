package handover

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// Browser shows one review after another in the same tab. It opens at the first, and lasts until Close.
type Browser struct {
	Terminal Terminal

	session *session
	// last is what became of the last answer. The page hears it with whatever comes next.
	last result
	// launched receives when the program that opens the browser has ended.
	launched chan error
}

// Review is one loop, and the ways to the repository and the key. No request to the server can call them.
type Review struct {
	// View is the loop as it is first shown.
	View *load.View
	// Place says where the loop is in a queue, such as "2 of 5".
	Place string
	// Reload reads the loop again. No lock is held while the person reads.
	Reload  func(context.Context) (*load.View, error)
	Present func(context.Context, *load.View) (*sheet.Sheet, error)
	// Sign signs and commits an answer, and says in a sentence what came of it.
	// It is given the whole draft, since what it does not sign must be kept.
	Sign func(context.Context, sheet.Answer) (string, error)
}

// Review shows a loop until an answer has been signed, or the person leaves it for later.
// After a no in the terminal or a refusal, they go on with the loop as it then stands.
func (b *Browser) Review(ctx context.Context, r Review) (_ sheet.Answer, isSigned bool, _ error) {
	for v := r.View; ; {
		shown, err := r.Present(ctx, v)
		if err != nil {
			return sheet.Answer{}, false, err
		}
		if err := b.show(ctx, offer{v, shown}, r.Place); err != nil {
			return sheet.Answer{}, false, err
		}
		answer, err := b.awaitAnswer(ctx)
		if err != nil {
			return sheet.Answer{}, false, err
		}
		b.last = b.settle(ctx, r, shown, answer)
		switch {
		case b.last.Outcome == signed, b.last.Outcome == postponed:
			return answer, b.last.Outcome == signed, nil
		case ctx.Err() != nil:
			return answer, false, ctx.Err()
		}
		b.say("That did not go through: " + b.last.Message)
		v, err = r.Reload(ctx)
		if err != nil {
			return answer, false, err
		}
	}
}

// Close tells the page how the command ends, and stops serving. failure may be nil.
func (b *Browser) Close(ctx context.Context, failure error) error {
	switch {
	case b.session == nil:
		return nil
	case ctx.Err() != nil:
		b.last = result{stopped, "The command was stopped in the terminal. Your comments are kept for the next time."}
	case failure != nil && b.last.Outcome != signed && b.last.Outcome != postponed:
		b.last = result{failed, strings.TrimSpace(b.last.Message + "\nThe command has stopped: " + failure.Error())}
	}
	return b.session.close(b.last)
}

func (b *Browser) say(text string) { fmt.Fprintln(b.Terminal.Out, render.Terminal(text)) }

// show puts a sheet on the page, which the first one opens.
func (b *Browser) show(ctx context.Context, next offer, place string) (err error) {
	name := next.sheet.Loop.Short()
	if b.session != nil {
		b.session.show(next, place, b.last)
		if b.last.Outcome == signed {
			b.say(b.last.Message)
		}
		b.say("Go on with " + name + " in your browser.")
		b.last = result{}
		return nil
	}
	b.session, err = open(ctx, next, place)
	if err != nil {
		return err
	}
	b.say("Review " + name + " in your browser: " + b.session.Address())
	b.say("Come back here to confirm your decision. Ctrl-C stops, and keeps your comments.")
	b.launched = make(chan error, 1)
	go func() { b.launched <- b.session.launch(ctx) }()
	return nil
}

func (b *Browser) awaitAnswer(ctx context.Context) (sheet.Answer, error) {
	for {
		select {
		case answer := <-b.session.answers:
			return answer, nil
		case <-b.session.AddressUsed():
			b.say("Opened. For another browser: " + b.session.Address())
		case err := <-b.launched:
			if err != nil {
				b.say("No browser was opened (" + err.Error() + "). Open the address yourself.")
			}
		case <-ctx.Done():
			return sheet.Answer{}, ctx.Err()
		}
	}
}

// settle has the person confirm an answer, and signs it.
func (b *Browser) settle(ctx context.Context, r Review, shown *sheet.Sheet, answer sheet.Answer) result {
	name := shown.Loop.Short()
	if answer.Token == "" && len(answer.Clears) == 0 {
		return result{postponed, name + " is left for later. What you typed is kept."}
	}
	checked, err := r.check(ctx, answer)
	if err != nil {
		return refusal(name, err)
	}
	yes, err := b.Terminal.confirm(ctx, shown, checked)
	if err != nil {
		return refusal(name, err)
	}
	if !yes {
		return result{declined, "It was not confirmed in the terminal. Your comments are kept."}
	}
	// Sign would refuse a loop that moved under the prompt too, but only after asking for a passphrase.
	if _, err := r.check(ctx, answer); err != nil {
		return refusal(name, err)
	}
	message, err := r.Sign(ctx, answer)
	if err != nil {
		return refusal(name, err)
	}
	return result{signed, message}
}

var errChanged = errors.New("the content has changed")

// check returns the part of an answer that would be signed, as it would be.
func (r Review) check(ctx context.Context, answer sheet.Answer) (sheet.Answer, error) {
	v, err := r.Reload(ctx)
	if err != nil {
		return answer, err
	}
	if decide.RequireShown(v, answer.Content) != nil {
		return answer, errChanged
	}
	checked, err := decide.Checked(v, answer)
	if answer.Token == "" {
		checked.Reason, checked.Comments = "", nil
	}
	return checked, err
}

func refusal(name string, why error) result {
	if errors.Is(why, errChanged) {
		return result{changed, name + " is no longer what you saw, so nothing was signed. Your comments are kept."}
	}
	return result{failed, why.Error()}
}
