package cli

import (
	"context"
	"fmt"
	"strings"

	"charm.land/huh/v2"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// guide walks a person through the findings and then asks for the decision.
// The caller holds the loop's lock, and a commit made meanwhile is a refusal,
// so what they decide on is what they were shown.
func guide(ctx context.Context, a *app, t *drive.Txn, person *decide.Person) error {
	l, v := t.Loop, t.View
	if v.Status() == verdict.Owed || v.State() == record.Discontinued {
		a.replyLoop(v)
		return v.Err()
	}
	ungated, err := v.Ungated()
	if err != nil {
		return err
	}
	a.prompt().tell(func(p *printer) {
		p.toDecide(v)
		if ungated != "" {
			p.line(warn("!"), plain(" "+ungated))
		}
	})
	open := v.Open()
	for i, f := range open {
		a.prompt().tell(func(p *printer) {
			p.line()
			p.findings([]record.Finding{f})
		})
		settled, err := choose(a.prompt(), fmt.Sprintf("Finding %d of %d", i+1, len(open)),
			huh.NewOption("Leave it open", false), huh.NewOption("Clear it", true))
		if err != nil {
			return err
		}
		if !settled {
			continue
		}
		reason, err := a.prompt().askLine("Why is it fine?")
		if err != nil {
			return err
		}
		// Each is committed at once, so that stopping half way loses nothing.
		clearIt := func(v *load.View) (*record.Decision, error) {
			return decide.Clear(v, []string{string(f.ID)}, reason)
		}
		if _, err := decide.Make(ctx, t, person, clearIt); err != nil {
			return err
		}
		v = t.View
	}
	options := []huh.Option[record.Token]{huh.NewOption[record.Token]("Decide later", "")}
	for _, choice := range signoffTokens {
		if choice.token != record.TokenAccept || v.Acceptable() || v.Done() {
			options = append(options, huh.NewOption(strings.TrimSuffix(sentence(choice.help), "."), choice.token))
		}
	}
	token, err := choose(a.prompt(), "Your decision on "+l.ID.Short(), options...)
	if err != nil {
		return err
	}
	if token == "" {
		a.replyLoop(v)
		return v.Err()
	}
	var reason string
	if token != record.TokenAccept {
		if reason, err = a.prompt().askLine("Why?"); err != nil {
			return err
		}
	}
	return signoff(ctx, a, t, person, token, reason)
}

// toDecide prints what was asked, what changed and what the gates said.
func (p *printer) toDecide(v *load.View) {
	r, s := v.Result(), v.Snapshot
	if r.Item != nil {
		p.loop(v)
		return
	}
	p.line(bold(string(r.ID)), plain("  "), stateSpan(r))
	for _, field := range []record.Field{record.FieldDefect, record.FieldSuccess, record.FieldScope} {
		p.line(dim(string(field)))
		p.block("  ", plain(s.Brief.Get(field)))
	}
	p.line(dim("Change"))
	p.line(plain("  " + phrase.List(s.Change.Paths())))
	p.line(
		plain("  "),
		command(fmt.Sprintf("git diff %s %s", v.Loop.MergeBase.ID.Short(), v.Loop.Branch.Tip.ID.Short())),
	)
	if len(r.Gates) > 0 {
		p.line(dim("Gates"))
		p.gates(v, r.Gates)
	}
	for _, f := range r.Findings {
		if f.Kind == record.Standing {
			p.findings([]record.Finding{f})
		}
	}
	p.line()
}
